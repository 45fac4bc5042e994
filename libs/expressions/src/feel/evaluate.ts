import { iso, memoize, messageOf, PawlError, type Json, type JsonObject } from '@pawl/kernel';
import { date, dateAndTime, evaluate } from 'feelin';
import { RE2JS } from 're2js';
import type { Meter } from '../meter.ts';
import { calculate, checkFinite, decimalFunctionsFor } from './decimals.ts';
import { extractIndexedItems } from './indexing.ts';
import { scopeFor } from './names.ts';
import { orderable, ORDERABLE, withCheckedOrdering } from './ordering.ts';
import { CALCULATE, rewriteArithmetic } from './rewrite.ts';
import { shapeOf } from './shape.ts';

/** What one node of an expression costs for each value that it meets, in the meter's units. */
const VISIT = 16;
const CHARS_A_VALUE = 256;

/** What an expression can read, and the meter that it is charged to. */
export interface FeelScope {
  readonly variables: JsonObject;
  readonly context: JsonObject;
  /** The time that `now()` gives. */
  readonly at: number;
  /** Expressions that are given one meter share its budget. */
  readonly meter: Meter;
}

/** FEEL goes on with `null` where a part of an expression fails, so a value comes with what went wrong. */
export interface Evaluation {
  readonly value: Json;
  /** A part had operands or arguments that do not fit. */
  readonly problem?: string;
  /** A variable or a member is not set. */
  readonly missing?: string;
}

/** These quote the values at hand. Warnings are kept once each, so theirs must not vary with the values. */
const PROBLEMS: Readonly<Record<string, string>> = {
  INVALID_TYPE: 'an operator got values of the wrong types',
  INVALID_ARGUMENTS: 'a function got an argument that it cannot read, such as a date that does not exist',
};

/** The library counts nothing, so the most that an expression could cost is charged before it runs. */
export function evaluateFeel(source: string, { variables, context, at, meter }: FeelScope): Evaluation {
  try {
    const { problem, loops, doublings, nodes } = shapeOf(source);
    if (problem) throw new Error(problem);
    const scope = scopeFor(source, { ...variables, context });
    const values = weightOf(scope) + nodes / 4;
    meter.charge(VISIT * nodes * 2 ** doublings * values ** Math.max(loops, 1));

    const { source: narrowed, items } = extractIndexedItems(source, scope);
    const problems: string[] = [];
    const names = {
      ...decimalFunctionsFor(source),
      ...functionsAt(at),
      ...(narrowed === source ? scope : scopeFor(narrowed, { ...scope, ...items })),
      [CALCULATE]: calculate,
      [ORDERABLE]: (operands: unknown[]) => orderable(operands, (each) => problems.push(each)),
    };
    const { value, warnings } = evaluate(rewriteArithmetic(withCheckedOrdering(narrowed), names), names);
    const fault = warnings.find(({ type }) => type === 'NO_FUNCTION_FOUND' || type === 'UNSUPPORTED');
    if (fault) throw new Error(fault.message);
    return {
      // Dates, times and durations become their ISO 8601 text.
      value: (JSON.parse(JSON.stringify([value], (_key, part) => checkFinite(part))) as [Json])[0],
      problem: problems[0] ?? warnings.flatMap(({ type }) => PROBLEMS[type] ?? [])[0],
      missing: warnings.some(({ type }) => type.endsWith('_FOUND'))
        ? 'it reads a value that is not set'
        : undefined,
    };
  } catch (error) {
    const message = `=${source.slice(0, 80)} failed: ${messageOf(error).slice(0, 200)}.`;
    throw new PawlError('EXPRESSION_ERROR', message, { cause: error });
  }
}

/** These replace the library's own, which read the system's clock, and match by backtracking. */
function functionsAt(at: number): Record<string, unknown> {
  const regex = (pattern: string, flags = ''): RE2JS =>
    RE2JS.compile(flags ? `(?${flags})${pattern}` : pattern);
  const onText =
    (work: (...texts: [string, string, string, string]) => Json) =>
    (...texts: [string, string, string, string]): Json =>
      texts.every((text) => typeof text === 'string') ? work(...texts) : null;
  return {
    now: () => dateAndTime(iso(at)),
    today: () => date(iso(at).slice(0, 10)),
    matches: onText((input, pattern, flags) => regex(pattern, flags).matcher(input).find()),
    replace: onText((input, pattern, by, flags) => regex(pattern, flags).matcher(input).replaceAll(by)),
    split: onText((input, pattern) => regex(pattern).split(input, -1)),
  };
}

/** How many values there are in one. */
function weightOf(value: Json | undefined): number {
  if (typeof value === 'string') return 1 + value.length / CHARS_A_VALUE;
  return typeof value !== 'object' || value === null ? 1 : weightOfMembers(value);
}

const weightOfMembers = memoize((value: Json[] | JsonObject): number =>
  Object.values(value).reduce<number>((sum, item) => sum + weightOf(item), 1),
);
