import { truthOf, type Meter } from '@pawl/expressions';
import { isJsonObject, PawlError, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { CONTENT, type Predicate, type Test } from '../graph/predicate.ts';
import { compareNumbers } from './compare-numbers.ts';
import { lookUp } from './pointer.ts';
import { resolve } from './template.ts';

/**
 * A test that cannot be worked out does not hold, whatever its operator, and `report` is told why. The reason
 * holds no value of the board, so a loop gives the same one each time.
 */
export function holds(
  when: Predicate,
  board: JsonObject,
  meter: Meter,
  report: (why: string) => void,
): boolean {
  const inner = (each: Predicate): boolean => holds(each, board, meter, report);
  try {
    switch (when.op) {
      case 'all':
        return when.preds.every(inner);
      case 'any':
        return when.preds.some(inner);
      case 'not':
        return !inner(when.pred);
      case 'cel': {
        const truth = truthOf(
          when.expr,
          { ...board, [CONTENT]: lookUp(board, CONTENT, when.pointer) },
          meter,
        );
        if (truth === undefined) report(`${JSON.stringify(when.expr)} failed, or gave no boolean`);
        return truth === true;
      }
      default: {
        const { op, key = CONTENT, pointer = '' } = when;
        const value = lookUp(board, key, pointer);
        if (value === undefined) {
          if (op !== 'exists') report(`the board has nothing at ${key}${pointer}`);
          return false;
        }
        const truth = passes(value, when, board);
        if (truth === undefined) report(`"${op}" cannot compare the value at ${key}${pointer}`);
        return truth === true;
      }
    }
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    report(error.message.replace(/\.$/, ''));
    return false;
  }
}

/** Gives nothing if the operator does not apply to such values. */
function passes(value: Json, test: Test, board: JsonObject): boolean | undefined {
  switch (test.op) {
    case 'exists':
      return value !== null;
    case 'in':
      return test.values.map((each) => resolve(each, board)).some((each) => sameJson(value, each));
    case 'len': {
      const length = lengthOf(value);
      return length === undefined ? undefined : length >= (test.min ?? 0) && length <= (test.max ?? Infinity);
    }
    default:
      return COMPARISONS[test.op](value, resolve(test.value, board));
  }
}

type Comparison = (value: Json, other: Json) => boolean | undefined;

const numeric =
  (accepts: (order: number) => boolean): Comparison =>
  (a, b) => {
    const order = compareNumbers(a, b);
    return order === undefined ? undefined : accepts(order);
  };
const textual =
  (compare: (a: string, b: string) => boolean): Comparison =>
  (a, b) =>
    typeof a === 'string' && typeof b === 'string' ? compare(a, b) : undefined;

const COMPARISONS = {
  eq: sameJson,
  ne: (a, b) => !sameJson(a, b),
  lt: numeric((order) => order < 0),
  lte: numeric((order) => order <= 0),
  gt: numeric((order) => order > 0),
  gte: numeric((order) => order >= 0),
  starts_with: textual((a, b) => a.startsWith(b)),
  ends_with: textual((a, b) => a.endsWith(b)),
  contains: (a, b) =>
    Array.isArray(a) ? a.some((item) => sameJson(item, b)) : textual((x, y) => x.includes(y))(a, b),
} satisfies Record<string, Comparison>;

/** A string's is in code points. A number has none. */
function lengthOf(value: Json): number | undefined {
  if (typeof value === 'string') return Array.from(value).length;
  if (Array.isArray(value)) return value.length;
  return isJsonObject(value) ? Object.keys(value).length : undefined;
}
