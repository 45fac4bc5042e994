import type { Message } from '@a2a-js/sdk';
import { ContentTypeNotSupportedError } from '@a2a-js/sdk/errors';
import { isJsonObject, LIMITS, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import { InexactJsonError, measureJson, parseExactJson } from '@pawl/schema';

/** What a run begins with: the fields of the data parts, and the text as `prompt`. */
export function valuesOf(message: Message): JsonObject {
  const { text, data } = contentOf(message);
  if (!data.every(isJsonObject)) throw invalidInput('A data part that begins a task must hold an object.');
  const fields = new Map<string, Json | undefined>();
  for (const part of text === undefined ? data : [...data, { prompt: text }]) {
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

/** The value of a reply: its data part, or its text, which is parsed if it is JSON. */
export function replyOf(message: Message): Json {
  const { text, data } = contentOf(message);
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

function contentOf({ parts }: Message): { text?: string; data: Json[] } {
  if (parts.length === 0) throw invalidInput('message.parts must hold at least one part.');
  const texts: string[] = [];
  const data: Json[] = [];
  for (const { content } of parts) {
    if (content?.$case === 'text') texts.push(content.value);
    else if (content?.$case === 'data') data.push(content.value as Json);
    else if (content)
      throw new ContentTypeNotSupportedError('Send text and data parts. Files are not taken.');
    else throw invalidInput('Each of message.parts must have text or data.');
  }
  return { text: texts.length > 0 ? texts.join('\n') : undefined, data };
}
