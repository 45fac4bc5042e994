import { isJsonObject, own, type Json, type JsonObject } from '@pawl/kernel';
import { lookUp, referenceError } from './pointer.ts';

interface Reference extends JsonObject {
  readonly $from: string;
  readonly pointer?: string;
  readonly default?: Json;
}

export function isReference(value: Json | undefined): value is Reference {
  return isJsonObject(value) && Object.hasOwn(value, '$from');
}

/** Replaces each reference with its value, in which nothing is replaced again. Throws `REFERENCE_ERROR`. */
export function resolve(template: Json, board: JsonObject): Json {
  if (isReference(template)) return follow(template, board);
  if (Array.isArray(template)) return template.map((item) => resolve(item, board));
  if (!isJsonObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([key, item]) => [key, item && resolve(item, board)]),
  );
}

/** Those of the keys that the board has. */
export function pick(board: JsonObject, keys: readonly string[] = []): JsonObject {
  return Object.fromEntries(
    keys.filter((key) => own(board, key) !== undefined).map((key) => [key, board[key]]),
  );
}

function follow({ $from, pointer = '', default: fallback }: Reference, board: JsonObject): Json {
  const value = lookUp(board, $from, pointer);
  if (value !== undefined) return value;
  if (fallback !== undefined) return fallback;
  throw referenceError(`The board has nothing at ${$from}${pointer}, and the reference has no default.`);
}
