import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { dataURL, IMAGE_TYPES } from '../file-rules.ts';
import { bearerKey, demand, jsonObject, type Format } from '../format.ts';
import { checkOutputSchema, checkTools } from '../schema-rules.ts';
import type { Conversation } from '../script.ts';
import { checkUniqueIds } from '../transcript-rules.ts';

/** What Responses and Chat Completions have alike. */
export const openai: Pick<Format, 'keyOf' | 'denial' | 'error'> = {
  keyOf: bearerKey,
  denial: [401, 'Incorrect API key provided'],
  error: (status, message) => ({
    error: {
      message,
      type: status < 500 ? 'invalid_request_error' : 'server_error',
      param: null,
      code: null,
    },
  }),
};

export const FUNCTION = { name: z.string(), description: z.string().default(''), parameters: jsonObject };
export const CALL_NAME = z.string().regex(/^[\w-]{1,64}$/);
export const IMAGE_URL = dataURL(IMAGE_TYPES);
export const PDF = { filename: z.string().endsWith('.pdf'), file_data: dataURL(['application/pdf']) };
export const JSON_SCHEMA = { name: z.string(), schema: jsonObject, strict: z.literal(true) };

export function checked(conversation: Conversation): Conversation {
  checkTools(conversation.tools, {
    name: /^[\w-]{1,64}$/,
    propertyKey: /^[\w.-]{1,64}$/,
    notAtRoot: ['oneOf', 'anyOf', 'allOf', 'enum', 'not'],
    arraysNeedItems: true,
    noUnicodeClasses: true,
  });
  checkOutputSchema(conversation.outputSchema, {
    unsupported: ['oneOf', 'allOf', 'not', 'if'],
    closedObjects: true,
    allRequired: true,
  });
  checkUniqueIds(conversation.messages);
  return conversation;
}

export function parseArguments(text: string): JsonObject {
  let args: unknown;
  try {
    args = JSON.parse(text);
  } catch {
    args = undefined;
  }
  demand(isJsonObject(args), 'The arguments of a call must be a JSON object');
  return args;
}
