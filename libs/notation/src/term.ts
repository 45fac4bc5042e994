import { checkTemplate, valueOfTemplate, type Meter } from '@pawl/expression';
import {
  jsonSize,
  LIMITS,
  nestsDeeperThan,
  PawlError,
  wellFormed,
  type Json,
  type JsonObject,
} from '@pawl/kernel';
import { checkFeel } from './feel/check.ts';
import { evaluateFeel } from './feel/evaluate.ts';

/** A value as a process or a case writes it: FEEL after a leading `=`, or text in which each `${…}` is CEL. */
export type Term = string;

/** What a term is evaluated in. */
export interface Surroundings {
  readonly variables: JsonObject;
  readonly context: JsonObject;
  readonly at: number;
  /** Terms that are given one meter share its budget. */
  readonly meter: Meter;
}

const FEEL = /^\s*=/;

export function isLiteral(term: Term): boolean {
  return !FEEL.test(term) && !/(?<!\\)\$\{/.test(term);
}

/** Why no values could make the term work. */
export function checkTerm(term: Term): string | undefined {
  return FEEL.test(term) ? checkFeel(term.replace(FEEL, '')) : checkTemplate(term)[0]?.message;
}

export function checkCondition(term: Term): string | undefined {
  if (!isLiteral(term) || /^(true|false)$/.test(term.trim())) return checkTerm(term);
  return 'It is plain text. Write CEL as ${…}, or FEEL after a leading "=".';
}

/** Throws `EXPRESSION_ERROR`. */
export function valueOf(term: Term, surroundings: Surroundings): Json {
  const { variables: inputs, context, meter } = surroundings;
  const value = FEEL.test(term)
    ? evaluateFeel(term.replace(FEEL, ''), surroundings)
    : valueOfTemplate(term, { inputs, context }, meter);
  if (nestsDeeperThan(value, LIMITS.nesting) || jsonSize(value, LIMITS.valueBytes) > LIMITS.valueBytes) {
    throw new PawlError('EXPRESSION_ERROR', `The value of ${quoted(term)} is too large, or nests too deep.`);
  }
  return wellFormed(value);
}

/** FEEL's `null`, which a missing variable gives, does not hold. Any other value but a boolean throws `EXPRESSION_ERROR`. */
export function holds(term: Term, surroundings: Surroundings): boolean {
  const value = isLiteral(term) ? term.trim() === 'true' : valueOf(term, surroundings);
  if (typeof value === 'boolean' || value === null) return value === true;
  throw new PawlError('EXPRESSION_ERROR', `The condition ${quoted(term)} is neither true nor false.`);
}

function quoted(term: Term): string {
  return JSON.stringify(term.trim().slice(0, 80));
}
