/** How a program's own values become JSON. `JSON.stringify` alone writes `NaN` as `null` and a Map as `{}`. */
import { PawlError } from './failure.ts';
import { LIMITS } from './limits.ts';

const LONGEST_PATH = 256;
const KEPT_KINDS = new Set(['Object', 'Array', 'String', 'Number', 'Boolean', 'Null', 'Undefined']);

/** Names what JSON would drop or empty, such as a Map, or a Promise that was not awaited. */
export function lostInJson(item: unknown): string | undefined {
  if (typeof item === 'number') return Number.isFinite(item) ? undefined : `number ${item}`;
  const kind = Object.prototype.toString.call(item).slice('[object '.length, -1);
  return KEPT_KINDS.has(kind) ? undefined : kind;
}

/**
 * Throws `INVALID_INPUT`, with the path, for a part of a request that would not arrive as it is.
 * A member that is `undefined` counts as absent, and a Date, like anything with `toJSON`, as what that gives.
 */
export function assertExactJson(request: unknown): void {
  const path: string[] = [];
  const refuse = (problem: string): never => {
    const place = path.join('.').slice(0, LONGEST_PATH).toWellFormed() || 'The request';
    throw new PawlError('INVALID_INPUT', `${place} ${problem}`);
  };
  const visit = (given: unknown): void => {
    if (given instanceof Date && Number.isNaN(given.getTime())) refuse('is an invalid Date.');
    const value = hasToJson(given) ? given.toJSON() : given;
    const problem = problemOf(value);
    if (problem) refuse(problem);
    if (typeof value !== 'object' || value === null) return;
    if (path.length >= LIMITS.nesting) refuse(`nests deeper than ${LIMITS.nesting} levels.`);
    const isArray = Array.isArray(value);
    for (const [key, item] of isArray ? value.entries() : Object.entries(value)) {
      path.push(String(key));
      if (isArray && item === undefined) refuse('is undefined, which a JSON array cannot hold. Send null.');
      if (!isArray) visit(key);
      visit(item);
      path.pop();
    }
  };
  visit(request);
}

/** Throws as `assertExactJson` does. */
export function stringifyExactJson(request: object): string {
  assertExactJson(request);
  return JSON.stringify(request);
}

/** A request as it would arrive over a wire, for one that is made in the same process. */
export function copyAsJson<T extends object>(request: T): T {
  return JSON.parse(stringifyExactJson(request)) as T;
}

export const LONE_SURROGATE =
  'holds half of a surrogate pair, which is not Unicode text. Send whole characters.';

function problemOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value.isWellFormed() ? undefined : LONE_SURROGATE;
  if (typeof value === 'bigint') return 'is a BigInt, which JSON cannot hold. Send its digits as a string.';
  const lost = lostInJson(value);
  if (lost === undefined) return undefined;
  return typeof value === 'number'
    ? 'must be a finite number, within ±1.79e308.'
    : `is of the type ${lost}, which JSON cannot hold.`;
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown } | null | undefined)?.toJSON === 'function';
}
