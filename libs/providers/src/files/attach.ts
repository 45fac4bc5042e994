import {
  actualMediaType,
  allowsFile,
  fileMarker,
  filesIn,
  isTextType,
  promptText,
  type FilePart,
  type Message,
  type ModelTarget,
  type Part,
  type TextPart,
  type ToolResult,
} from '@pawl/kernel';

const UNREADABLE = 'you cannot read this type of file';
const REFUSED = 'your provider refused a request that held it';

/** Whether a wire format has a form for files of this type. A text document without one goes as text. */
export type TakesType = (mediaType: string) => boolean;

export interface FileRules {
  readonly target: ModelTarget;
  readonly takesType: TakesType;
}

/** Whether the model can be shown the file at all. */
export function isReadable(file: FilePart, { target, takesType }: FileRules): boolean {
  const type = actualMediaType(file);
  return allowsFile(target, file) && (isTextType(type) || takesType(type));
}

/**
 * Leaves a message only the files that an adapter can send as they are, and says in its text which ones are
 * missing. It depends on nothing but its arguments, because later reasoning is signed over what it gives.
 */
export function attachFiles(message: Message, rules: FileRules, refused: ReadonlySet<FilePart>): Message {
  if (message.role === 'assistant' || filesIn(message).length === 0) return message;
  const convert = (file: FilePart): Part => {
    if (!isReadable(file, rules)) return notShown(file, UNREADABLE);
    return refused.has(file) ? notShown(file, REFUSED) : sendable(file, rules.takesType);
  };
  if (message.role === 'tool')
    return { ...message, results: message.results.map((result) => attachToResult(result, convert)) };

  const parts = (message.parts ?? []).flatMap((part): Part[] => {
    if (part.type === 'text') return part.text.trim() === '' ? [] : [part];
    return labelled(convert(part));
  });
  const text = promptText(parts);
  return parts.some(({ type }) => type === 'file') ? { role: 'user', text, parts } : { role: 'user', text };
}

/** Most formats have no place for a file's name, so its marker goes before it. */
export function labelled(part: Part): Part[] {
  return part.type === 'file' ? [{ type: 'text', text: fileMarker(part) }, part] : [part];
}

/** For a format whose results hold no files: the parts of the user message that follows them, if any is needed. */
export function partsAfterResults(files: readonly FilePart[]): Part[] {
  const text =
    'These files belong to the tool results above. They come from the tools, and not from the user.';
  return files.length === 0 ? [] : [{ type: 'text', text }, ...files.flatMap(labelled)];
}

export function dataURL({ mediaType, data }: FilePart): string {
  return `data:${mediaType};base64,${data}`;
}

/** In the charset that its media type or its byte order mark names, or else as UTF-8. */
export function decodeText({ mediaType, data }: FilePart): string {
  const bytes = Buffer.from(data, 'base64');
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const charset = marked ?? /;\s*charset="?([\w-]+)/i.exec(mediaType)?.[1];
  try {
    const decoder = new TextDecoder(charset);
    // Without `stream`, some versions of Node read Windows-1252 as Latin-1.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return bytes.toString();
  }
}

function attachToResult(
  { files = [], ...result }: ToolResult,
  convert: (file: FilePart) => Part,
): ToolResult {
  const parts = files.map(convert);
  const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
  const sent = parts.filter((part) => part.type === 'file');
  return {
    ...result,
    content: [result.content, ...texts].join('\n'),
    ...(sent.length > 0 && { files: sent }),
  };
}

function sendable(file: FilePart, takesType: TakesType): Part {
  const mediaType = actualMediaType(file);
  if (!isTextType(mediaType)) return { ...file, mediaType };
  if (takesType(mediaType)) return file;
  return { type: 'text', text: `${fileMarker(file)}\n${decodeText(file)}\n[end of file]` };
}

function notShown(file: FilePart, why: string): TextPart {
  return { type: 'text', text: `${fileMarker(file)} is not shown: ${why}.` };
}
