import { isJsonObject, own, PawlError, type Json, type JsonObject } from '@pawl/kernel';

const PLACEHOLDER = /\{([^{}/]+)\}/g;
const LONGEST_SEGMENT = 1024;
const INDEX = /^(0|[1-9]\d*)$/;

/**
 * The value at an RFC 6901 pointer into one key of the board, or nothing. `{key}` in the pointer stands for
 * that key's scalar, and never adds a level. Throws `REFERENCE_ERROR` if there is no such scalar.
 */
export function lookUp(board: JsonObject, key: string, pointer = ''): Json | undefined {
  const expanded = pointer.replace(PLACEHOLDER, (_, name: string) => escaped(board, name));
  const steps = expanded.split('/').slice(1);
  return steps.reduce(
    (value, step) => child(value, step.replaceAll('~1', '/').replaceAll('~0', '~')),
    own(board, key),
  );
}

function child(value: Json | undefined, step: string): Json | undefined {
  if (Array.isArray(value)) return INDEX.test(step) ? value[Number(step)] : undefined;
  return isJsonObject(value) ? own(value, step) : undefined;
}

function escaped(board: JsonObject, key: string): string {
  const value = own(board, key);
  if (value === undefined || typeof value === 'object') {
    throw referenceError(`The pointer needs {${key}} to be a string, a number or a boolean on the board.`);
  }
  const segment = String(value);
  if (segment.length > LONGEST_SEGMENT)
    throw referenceError(`{${key}} is longer than ${LONGEST_SEGMENT} characters.`);
  return segment.replaceAll('~', '~0').replaceAll('/', '~1');
}

export function referenceError(message: string): PawlError {
  return new PawlError('REFERENCE_ERROR', message);
}
