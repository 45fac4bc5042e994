import { truthOf, type Meter } from '@pawl/expression';
import { isJsonObject, PawlError, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { CONTENT, type Predicate, type Test } from '../graph/predicate.ts';
import { lookUp } from './pointer.ts';
import { resolve } from './template.ts';

/** A test of a value or a reference that is missing does not hold, whatever its operator. */
export function holds(when: Predicate, board: JsonObject, meter: Meter): boolean {
  try {
    switch (when.op) {
      case 'all':
        return when.preds.every((each) => holds(each, board, meter));
      case 'any':
        return when.preds.some((each) => holds(each, board, meter));
      case 'not':
        return !holds(when.pred, board, meter);
      case 'cel':
        return (
          truthOf(when.expr, { ...board, [CONTENT]: lookUp(board, CONTENT, when.pointer) }, meter) === true
        );
      default: {
        const value = lookUp(board, when.key ?? CONTENT, when.pointer);
        return value !== undefined && passes(value, when, board);
      }
    }
  } catch (error) {
    if (error instanceof PawlError) return false;
    throw error;
  }
}

function passes(value: Json, test: Test, board: JsonObject): boolean {
  switch (test.op) {
    case 'exists':
      return value !== null;
    case 'in':
      return test.values.map((each) => resolve(each, board)).some((each) => sameJson(value, each));
    case 'len': {
      const length = lengthOf(value);
      return length >= (test.min ?? 0) && length <= (test.max ?? Infinity);
    }
    default:
      return COMPARISONS[test.op](value, resolve(test.value, board));
  }
}

type Comparison = (value: Json, other: Json) => boolean;

const numeric =
  (compare: (a: number, b: number) => boolean): Comparison =>
  (a, b) =>
    typeof a === 'number' && typeof b === 'number' && compare(a, b);
const textual =
  (compare: (a: string, b: string) => boolean): Comparison =>
  (a, b) =>
    typeof a === 'string' && typeof b === 'string' && compare(a, b);

const COMPARISONS = {
  eq: sameJson,
  ne: (a, b) => !sameJson(a, b),
  lt: numeric((a, b) => a < b),
  lte: numeric((a, b) => a <= b),
  gt: numeric((a, b) => a > b),
  gte: numeric((a, b) => a >= b),
  starts_with: textual((a, b) => a.startsWith(b)),
  ends_with: textual((a, b) => a.endsWith(b)),
  contains: (a, b) =>
    Array.isArray(a) ? a.some((item) => sameJson(item, b)) : textual((x, y) => x.includes(y))(a, b),
} satisfies Record<string, Comparison>;

/** A string's is in code points. A number has none. */
function lengthOf(value: Json): number {
  if (typeof value === 'string') return Array.from(value).length;
  if (Array.isArray(value)) return value.length;
  return isJsonObject(value) ? Object.keys(value).length : NaN;
}
