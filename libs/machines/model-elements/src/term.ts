import { checkTemplate, valueOfTemplate } from '@pawl/expressions';
import {
  checkFeel,
  evaluateFeel,
  namesInFeel,
  type Evaluation,
  type FeelScope,
} from '@pawl/expressions/feel';
import { jsonSize, LIMITS, nestsDeeperThan, PawlError, wellFormed, type Json } from '@pawl/kernel';

/** A value as a process or a case writes it: FEEL after a leading `=`, or text in which each `${…}` is CEL. */
export type Term = string;

/** What a term is evaluated in. */
export interface TermScope extends FeelScope {
  /** Is called for a term that had a value although a part of it could not be worked out. */
  readonly warn?: (message: string) => void;
  /** The term is tried again whenever the variables change, so a missing one is no cause for a warning. */
  readonly awaitsVariables?: boolean;
}

const FEEL = /^\s*=/;

export function isLiteral(term: Term): boolean {
  return !FEEL.test(term) && !/(?<!\\)\$\{/.test(term);
}

/** Why no values could make the term work. */
export function checkTerm(term: Term): string | undefined {
  return FEEL.test(term) ? checkFeel(term.replace(FEEL, '')) : checkTemplate(term)[0]?.message;
}

/** Why the term may not name a group: it is faulty, or it reads a variable that is not one of `trusted`. */
export function checkGroup(term: Term, trusted: readonly string[] = []): string | undefined {
  const names = ['context', ...trusted];
  const readsOthers = FEEL.test(term)
    ? [...namesInFeel(term.replace(FEEL, ''))].some((name) => !names.includes(name))
    : checkTemplate(term, names).length > 0;
  const advice =
    'It may read only context, since whoever sets a variable could otherwise choose who is asked.';
  if (term.trim() === '') return 'It is empty.';
  return checkTerm(term) ?? (readsOthers ? advice : undefined);
}

export function checkCondition(term: Term): string | undefined {
  if (!isLiteral(term) || /^(true|false)$/.test(term.trim())) return checkTerm(term);
  return 'It is plain text. Write CEL as ${…}, or FEEL after a leading "=".';
}

/** Throws `EXPRESSION_ERROR`. */
export function valueOf(term: Term, scope: TermScope): Json {
  const { value, problem, missing } = evaluate(term, scope);
  if (problem === undefined || missing !== undefined) return value;
  if (value === null) throw new PawlError('EXPRESSION_ERROR', `${quoted(term)} has no value: ${problem}.`);
  scope.warn?.(`A part of ${quoted(term)} could not be worked out: ${problem}.`);
  return value;
}

function evaluate(term: Term, scope: TermScope): Evaluation {
  const { variables: inputs, context, meter } = scope;
  const { value, ...faults } = FEEL.test(term)
    ? evaluateFeel(term.replace(FEEL, ''), scope)
    : { value: valueOfTemplate(term, { inputs, context }, meter) };
  if (nestsDeeperThan(value, LIMITS.nesting) || jsonSize(value, LIMITS.valueBytes) > LIMITS.valueBytes) {
    throw new PawlError('EXPRESSION_ERROR', `The value of ${quoted(term)} is too large, or nests too deep.`);
  }
  return { value: wellFormed(value), ...faults };
}

/**
 * A condition that cannot be worked out is `null` in FEEL. It does not hold, and leaves a warning.
 * Any other value but a boolean throws `EXPRESSION_ERROR`.
 */
export function holds(term: Term, scope: TermScope): boolean {
  if (isLiteral(term)) return term.trim() === 'true';
  const { value, problem, missing } = evaluate(term, scope);
  if (typeof value !== 'boolean' && value !== null) {
    throw new PawlError('EXPRESSION_ERROR', `The condition ${quoted(term)} is neither true nor false.`);
  }
  const absence = missing ?? 'its value is null';
  const doubt = problem ?? (value === null && !scope.awaitsVariables ? absence : undefined);
  if (doubt !== undefined && !(missing && scope.awaitsVariables)) {
    scope.warn?.(
      `The condition ${quoted(term)} could not be worked out, and counted as ${value === true}: ${doubt}.`,
    );
  }
  return value === true;
}

function quoted(term: Term): string {
  return JSON.stringify(term.trim().slice(0, 80));
}
