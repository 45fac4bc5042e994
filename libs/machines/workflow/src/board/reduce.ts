import {
  isJsonObject,
  jsonSize,
  LIMITS,
  nestsDeeperThan,
  PawlError,
  sameJson,
  type Json,
} from '@pawl/kernel';
import { MOST, type WriteMode } from '../graph/graph.ts';
import { appended } from './fingerprint.ts';
import { typeOf } from './type-of.ts';

/** What a key holds after a write. Throws `WRITE_MISMATCH` if the mode does not fit the values. */
export function reduce(mode: WriteMode, current: Json | undefined, value: Json): Json {
  if (mode === 'overwrite') return value;
  if (mode === 'merge') {
    if (current === undefined) return value;
    if (isJsonObject(current) && isJsonObject(value)) return { ...current, ...value };
    throw mismatch(mode, `two objects, and found ${typeOf(current)} and ${typeOf(value)}`);
  }
  if (current === undefined) return [value];
  if (!Array.isArray(current)) throw mismatch(mode, `an array on the board, and found ${typeOf(current)}`);
  return mode === 'union' && current.some((item) => sameJson(item, value))
    ? current
    : appended(current, value);
}

/** Gives the value's size as JSON. Throws `VALUE_TOO_LARGE` past the bytes, or past the limit on nesting. */
export function clamp(value: Json, what: string, bytes: number = MOST.valueBytes): number {
  const size = jsonSize(value, bytes);
  if (size > bytes) throw new PawlError('VALUE_TOO_LARGE', `${what} is larger than ${bytes} bytes.`);
  if (nestsDeeperThan(value, LIMITS.nesting)) {
    throw new PawlError('VALUE_TOO_LARGE', `${what} nests deeper than ${LIMITS.nesting} levels.`);
  }
  return size;
}

function mismatch(mode: WriteMode, needs: string): PawlError {
  return new PawlError('WRITE_MISMATCH', `writes_mode "${mode}" needs ${needs}.`);
}
