import { asFile, isJsonObject, type FilePart, type Json, type JsonObject } from '@pawl/kernel';

const UNKNOWN_TYPE = 'application/octet-stream';

/** Turns MCP's images, sounds and binary resources into file parts. Servers also put them in structured content. */
export function withFileParts(value: Json): Json {
  if (Array.isArray(value)) return value.map(withFileParts);
  if (!isJsonObject(value)) return value;
  return (
    fileOf(value) ??
    Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item && withFileParts(item)]))
  );
}

/** Whatever else the content says, such as its URI or its annotations, stays beside the file's own members. */
function fileOf(content: JsonObject): FilePart | undefined {
  const { type, mimeType, data, blob, resource, ...rest } = content;
  if (type === 'resource' && isJsonObject(resource)) return fileOf({ ...rest, ...resource });
  const isMedia = (type === 'image' || type === 'audio') && mimeType !== undefined;
  const isBlob = type === undefined && typeof rest.uri === 'string';
  if (!isMedia && !isBlob) return undefined;
  const name = rest.name ?? (typeof rest.uri === 'string' ? lastSegment(rest.uri) : undefined);
  const part = { type: 'file', data: isMedia ? data : blob, name };
  const file = asFile({ ...part, mediaType: mimeType }) ?? asFile({ ...part, mediaType: UNKNOWN_TYPE });
  return file && { ...file, ...rest };
}

function lastSegment(uri: string): string | undefined {
  const [path = ''] = uri.split(/[?#]/, 1);
  return path.slice(path.lastIndexOf('/') + 1) || undefined;
}
