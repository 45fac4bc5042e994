import type { Json, JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { BOUNDED, CallFailure } from '../failure.ts';

/**
 * A field that only describes the turn: if it is absent or odd, it is unknown.
 * Every chunk of a stream has several, and a `transform` would leave garbage in the old generation for each.
 */
export const label = z
  .custom<string | undefined>()
  .overwrite((value) => (typeof value === 'string' ? value : undefined))
  .optional();

/** Any part of a body. It came from `JSON.parse`, and is not walked, however deep it is. */
export const anyJson = z.custom<Json>().optional();

export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const [issue] = error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`);
  throw new CallFailure('malformed', `Unexpected ${String(issue)}`, BOUNDED);
}

/** Responses spell out absent fields as `null`, which costs storage, and which requests may not repeat. */
export function withoutNulls(object: object): JsonObject {
  return Object.fromEntries(Object.entries(object as JsonObject).filter(([, value]) => value != null));
}

/** Gives nothing for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
