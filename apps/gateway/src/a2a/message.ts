import type { Message } from '@a2a-js/sdk';
import { ContentTypeNotSupportedError } from '@a2a-js/sdk/errors';
import {
  isJsonObject,
  LIMITS,
  promptText,
  sameJson,
  type Json,
  type JsonObject,
  type Part,
  type Prompt,
} from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import { InexactJsonError, measureJson, parseExactJson } from '@pawl/schema';

interface Accepted {
  readonly takesFiles?: boolean;
}

/** What a run begins with: the fields of the data parts, and the other parts as `prompt`. */
export function valuesOf(message: Message, accepted: Accepted = {}): JsonObject {
  const { prompt, data } = contentOf(message, accepted);
  if (!data.every(isJsonObject)) throw invalidInput('A data part that begins a task must hold an object.');
  const fields = new Map<string, Json | undefined>();
  for (const part of prompt === undefined ? data : [...data, { prompt }]) {
    for (const [name, value] of Object.entries(part)) {
      if (fields.has(name) && !sameJson(fields.get(name), value)) {
        throw invalidInput(
          `Two of message.parts give ${JSON.stringify(name.slice(0, 60))} a value. Keep one.`,
        );
      }
      fields.set(name, value);
    }
  }
  return Object.fromEntries(fields);
}

/** The answer to an agent's question: the text as it was written, with any files. */
export function answerIn(message: Message): Prompt {
  const { prompt, data } = contentOf(message, { takesFiles: true });
  if (prompt === undefined || data.length > 0)
    throw invalidInput("An answer to an agent's question is made of text and file parts.");
  return prompt;
}

/** The value of a reply to any other question: its data part, or its text, which is parsed if it is JSON. */
export function replyOf(message: Message): Json {
  const { prompt, data } = contentOf(message, {});
  const text = prompt === undefined ? undefined : promptText(prompt);
  if (data.length > (text === undefined ? 1 : 0))
    throw invalidInput('A reply is either text or one data part.');
  if (text === undefined) return data[0] ?? null;
  if (measureJson(text).depth > LIMITS.nesting) {
    throw invalidInput(`The reply nests deeper than ${LIMITS.nesting} levels.`);
  }
  try {
    return parseExactJson(text);
  } catch (error) {
    // A long number on its own is an id that a person typed, so it stays the text that it was.
    if (error instanceof InexactJsonError && !/^\s*[-\d]/.test(text))
      throw invalidInput(`In the reply, ${error.message}`);
    return text;
  }
}

/** Without a file, the prompt is one text. */
function contentOf({ parts }: Message, { takesFiles }: Accepted): { prompt?: Prompt; data: Json[] } {
  if (parts.length === 0) throw invalidInput('message.parts must hold at least one part.');
  const data = parts.flatMap(({ content }) => (content?.$case === 'data' ? [content.value as Json] : []));
  const said = parts
    .filter(({ content }) => content?.$case !== 'data')
    .map((part) => promptPart(part, { takesFiles }));
  if (said.length === 0) return { data };
  return { prompt: said.some(({ type }) => type === 'file') ? said : promptText(said), data };
}

function promptPart(
  { content, mediaType, filename }: Message['parts'][number],
  { takesFiles }: Accepted,
): Part {
  if (!content) throw invalidInput('Each of message.parts must have text, data or a file.');
  if (content.$case === 'text') return { type: 'text', text: content.value };
  if (!takesFiles)
    throw new ContentTypeNotSupportedError('Send text and data parts. Only an agent takes files.');
  if (content.$case !== 'raw')
    throw new ContentTypeNotSupportedError("Send a file's bytes as raw. The gateway fetches no URL.");
  if (!mediaType) throw invalidInput('A file in message.parts must have a mediaType.');
  const data = Buffer.from(content.value).toString('base64');
  return { type: 'file', mediaType, data, ...(filename && { name: filename }) };
}
