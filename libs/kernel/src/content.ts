import type { JsonObject } from './json.ts';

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

/** What stands for a file where only text can go. */
export function fileMarker({ mediaType, name }: FilePart): string {
  return name === undefined ? `[file: ${mediaType}]` : `[file ${JSON.stringify(name)}: ${mediaType}]`;
}

/** The prompt with a marker in place of each file. */
export function promptText(prompt: Prompt): string {
  if (typeof prompt === 'string') return prompt;
  return prompt.map((part) => (part.type === 'text' ? part.text : fileMarker(part))).join('\n');
}
