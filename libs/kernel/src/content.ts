import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { LIMITS } from './limits.ts';

export interface TextPart extends JsonObject {
  readonly type: 'text';
  readonly text: string;
}

/** An image or a document. */
export interface FilePart extends JsonObject {
  readonly type: 'file';
  readonly mediaType: string;
  /** In base64. */
  readonly data: string;
  readonly name?: string;
}

export type Part = TextPart | FilePart;

/** What a caller says to an agent. */
export type Prompt = string | Part[];

/** A type and a subtype, with any parameters. */
export const MEDIA_TYPE = /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[ -~]*)?$/;

/**
 * Whether text is padded base64 on one line. It looks for one wrong character, because a pattern that matches a whole
 * file can overflow the stack once a process has compiled so many patterns that V8 stops optimising them.
 */
export function isBase64(data: string): boolean {
  const padding = data.endsWith('==') ? 2 : Number(data.endsWith('='));
  return data.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(data.slice(0, data.length - padding));
}

/** What stands for a file where only text can go. */
export function fileMarker(file: FilePart): string {
  const type = bareMediaType(file);
  if (file.name === undefined) return `[file: ${type}]`;
  return `[file ${JSON.stringify(file.name.slice(0, LIMITS.fileLabelChars).toWellFormed())}: ${type}]`;
}

/** In lower case, and without parameters. */
export function bareMediaType({ mediaType }: Pick<FilePart, 'mediaType'>): string {
  return mediaType.replace(/ *;.*/, '').toLowerCase();
}

/** The prompt with a marker in place of each file. */
export function promptText(prompt: Prompt): string {
  if (typeof prompt === 'string') return prompt;
  return prompt.map((part) => (part.type === 'text' ? part.text : fileMarker(part))).join('\n');
}

/** The file that a value is, if it has the shape of one. Its data comes back in standard base64. */
export function asFile(value: unknown): FilePart | undefined {
  if (!isJsonObject(value) || value.type !== 'file') return undefined;
  const { mediaType, data, name } = value;
  if (typeof mediaType !== 'string' || typeof data !== 'string') return undefined;
  if (mediaType.length > LIMITS.fileLabelChars || !MEDIA_TYPE.test(mediaType)) return undefined;
  const standard = standardBase64(data);
  if (standard === undefined) return undefined;
  return { type: 'file', mediaType, data: standard, ...(typeof name === 'string' && { name }) };
}

/** A tool may also use the URL-safe alphabet, break the lines, or leave out the padding. */
function standardBase64(data: string): string | undefined {
  if (isBase64(data)) return data === '' ? undefined : data;
  if (/[^\w+/=\r\n-]/.test(data)) return undefined;
  const digits = data
    .replace(/[\r\n]/g, '')
    .replaceAll('-', '+')
    .replaceAll('_', '/');
  const padded = digits.padEnd(Math.ceil(digits.length / 4) * 4, '=');
  return padded !== '' && isBase64(padded) ? padded : undefined;
}

/**
 * Takes the files out of a value, at any depth, and leaves their markers. A file with members of its own keeps
 * them, around a marker in place of its data. Whatever holds no file is given back as the same object.
 */
export function extractFiles(whole: Json): { value: Json; files: FilePart[] } {
  const files: FilePart[] = [];
  const visit = (value: Json): Json => {
    if (typeof value !== 'object' || value === null) return value;
    const file = asFile(value);
    if (!file) return mapMembers(value, visit);
    files.push(file);
    const marker = fileMarker(file);
    const isPlain = Object.keys(value).every((key) => Object.hasOwn(file, key));
    return isPlain ? marker : mapMembers({ ...(value as JsonObject), data: marker }, visit);
  };
  return { value: visit(whole), files };
}

/** Copies the container only if a member changes. */
function mapMembers(container: Json[] | JsonObject, change: (member: Json) => Json): Json {
  let copy: JsonObject | undefined;
  for (const key of Object.keys(container)) {
    const member = (container as JsonObject)[key];
    const changed = member === undefined ? member : change(member);
    if (changed === member) continue;
    copy ??= (Array.isArray(container) ? [...container] : { ...container }) as JsonObject;
    copy[key] = changed;
  }
  return copy ?? container;
}

/** A value as JSON, with a marker in place of each file. */
export function jsonWithMarkers(value: unknown, indent?: number): string {
  return JSON.stringify(extractFiles(value as Json).value, null, indent);
}

/** Whether a value is a list of parts, and nothing else. */
export function isPartList(value: Json | undefined): value is Part[] {
  const isText = (part: Json): boolean =>
    isJsonObject(part) &&
    part.type === 'text' &&
    typeof part.text === 'string' &&
    Object.keys(part).length === 2;
  return Array.isArray(value) && value.every((part) => isText(part) || asFile(part));
}
