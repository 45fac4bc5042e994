import {
  asFile,
  cut,
  extractFiles,
  isJsonObject,
  isPartList,
  jsonWithMarkers,
  LIMITS,
  type FilePart,
  type Json,
  type ToolResult,
} from '@pawl/kernel';
import type { Call } from './state.ts';

/** What the model is shown of a finished call. Its own turn stays as it wrote it, so an edit is told here. */
export function toolResult(
  { tool, outcome = { result: null }, args, edit }: Call,
  limit: number,
): ToolResult {
  const value =
    'error' in outcome ? { error: outcome.error, calls: outcome.calls, ...outcome.output } : outcome.result;
  const { text, files } = textAndFiles(
    tool === 'http:request' ? withBodyAsFile(value as Json) : (value as Json),
  );
  const tooMany = `\n[Only the first ${LIMITS.messageFiles} of these ${files.length} files are shown.]`;
  const content = cut(text, limit) + (files.length > LIMITS.messageFiles ? tooMany : '');
  const rest = {
    ...(files.length > 0 && { files: files.slice(0, LIMITS.messageFiles) }),
    isError: 'error' in outcome,
  };
  if (!edit) return { content, ...rest };

  const comment = edit.comment ? `\nTheir comment: ${edit.comment}` : '';
  const told = `An approver edited this call. Its arguments became ${cut(jsonWithMarkers(args), limit)}`;
  return { content: `${told}${comment}\n\n${content}`, ...rest };
}

/** A list of texts and files reads as a prompt does. */
function textAndFiles(result: Json): { text: string; files: FilePart[] } {
  const { value, files } = extractFiles(result);
  const asText = (item: Json): string => (typeof item === 'string' ? item : JSON.stringify(item));
  if (files.length === 0 || !isPartList(result)) return { text: asText(value), files };
  const lines = result.map((part) => (part.type === 'text' ? part.text : asText(extractFiles(part).value)));
  return { text: lines.join('\n'), files };
}

/** `http:request` gives a body that is not text in base64, beside its media type. */
function withBodyAsFile(response: Json): Json {
  if (!isJsonObject(response)) return response;
  const { encoding, mediaType, body, ...rest } = response;
  const file = encoding === 'base64' ? asFile({ type: 'file', mediaType, data: body }) : undefined;
  return file ? { ...rest, body: file } : response;
}
