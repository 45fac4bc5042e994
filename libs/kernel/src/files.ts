import { bareMediaType, type FilePart } from './content.ts';
import type { Message, ModelTarget } from './model.ts';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|toml|javascript|sql|x-ndjson|x-sh)$/;

/** How the formats that all providers read begin. */
const SIGNATURES = {
  'image/png': /^\x89PNG/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
  'application/pdf': /^%PDF-/,
};
const SIGNATURE_CHARS = 16;

/** About what a provider charges for a photo, which it scales down, or for a page of a PDF. */
const IMAGE_TOKENS = 1600;
const PAGE_BYTES = 100_000;
const TEXT_BYTES_PER_TOKEN = 4;

export function isTextType(bareType: string): boolean {
  return TEXT_TYPE.test(bareType);
}

/** The type that a file's first bytes show, if they show one. */
export function detectMediaType({ data }: FilePart): string | undefined {
  const start = atob(data.slice(0, SIGNATURE_CHARS));
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

/** Providers refuse a JPEG that is declared as a PNG, so the bytes win. Text may begin with anything. */
export function actualMediaType(file: FilePart): string {
  const declared = bareMediaType(file);
  return isTextType(declared) ? declared : (detectMediaType(file) ?? declared);
}

/** Whether the spec lets its model be sent this file. */
export function allowsFile({ fileTypes }: ModelTarget, file: FilePart): boolean {
  const type = actualMediaType(file);
  return fileTypes?.some((each) => each === type || each === type.replace(/\/.*/, '/*')) ?? true;
}

export function fileBytes({ data }: Pick<FilePart, 'data'>): number {
  return Math.floor((data.length * 3) / 4) - (data.endsWith('==') ? 2 : Number(data.endsWith('=')));
}

/** A rough count, without decoding the file. */
export function fileTokens(file: FilePart): number {
  const type = actualMediaType(file);
  if (isTextType(type)) return Math.ceil(fileBytes(file) / TEXT_BYTES_PER_TOKEN);
  return IMAGE_TOKENS * (type.startsWith('image/') ? 1 : Math.ceil(fileBytes(file) / PAGE_BYTES));
}

export function filesIn(message: Message): FilePart[] {
  if (message.role === 'tool') return message.results.flatMap(({ files = [] }) => files);
  return message.role === 'user' ? (message.parts?.filter((part) => part.type === 'file') ?? []) : [];
}

/** The message with only the markers of its files. */
export function withoutFiles(message: Message): Message {
  if (filesIn(message).length === 0) return message;
  if (message.role === 'user') return { role: 'user', text: message.text };
  if (message.role === 'assistant') return message;
  return { ...message, results: message.results.map(({ files: _, ...result }) => result) };
}
