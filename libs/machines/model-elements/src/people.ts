import { own, PawlError, type Json, type JsonObject } from '@pawl/kernel';
import { mayRead } from './reads.ts';
import type { TaskDefinition } from './task-definition.ts';
import { isLiteral, valueOf, type TermScope, type Term } from './term.ts';

/** A comma that is not inside a `${…}`. */
const SEPARATOR = /,(?![^{]*\})/;
const ONE_EXPRESSION = /^\s*(=|\$\{[^]*\}\s*$)/;

/**
 * Whom a task is for. A term has names with commas between, and an expression may give such a text or a list.
 * One that fills in only a part of a name cannot add another name. Throws `EXPRESSION_ERROR`.
 */
export function groupsOf(terms: readonly Term[], scope: TermScope): string[] {
  const parts = terms.flatMap((term) => (ONE_EXPRESSION.test(term) ? term : term.split(SEPARATOR)));
  const groups = parts.flatMap((part) => {
    const value = valueOf(part, scope);
    if (typeof value !== 'string') return value;
    return ONE_EXPRESSION.test(part) ? value.split(',').map((name) => name.trim()) : value.trim();
  });
  const isName = (group: unknown): group is string => typeof group === 'string' && /^.{1,256}$/.test(group);
  if (terms.length === 0) return ['approvers'];
  if (groups.length > 0 && groups.every(isName)) return [...new Set(groups)];
  throw new PawlError('EXPRESSION_ERROR', 'Its candidate groups must be one or more names.');
}

/** A reply that lacks what the outputs read is refused, and does not fail the task. */
export function replySchema({ outputs = [] }: Partial<Pick<TaskDefinition, 'outputs'>>): JsonObject {
  const read = outputs.flatMap(({ source = '' }) =>
    isLiteral(source) ? (/^[^.[]+/.exec(source) ?? []) : [],
  );
  const required = [...new Set(read)];
  if (required.length === 0) return {};
  return { type: 'object', properties: Object.fromEntries(required.map((name) => [name, {}])), required };
}

/**
 * Of the outputs of human tasks, those that only the task may decide: a condition can read them before it is
 * answered, and no input reads them, so they are a verdict and not a value that the person merely corrects.
 */
export function reservedAmong(
  outputs: readonly string[],
  conditions: readonly Term[],
  inputs: readonly Term[],
): string[] {
  return outputs.filter((name) => mayRead(conditions, name) && !mayRead(inputs, name));
}

/** `false` and `null` are how a model says that there is no answer yet. */
export function isAnswer(value: Json | undefined): boolean {
  return value !== undefined && value !== null && value !== false;
}

/** Throws `INVALID_INPUT` for a start that would answer a human task in advance. */
export function refuseEarlyAnswers(reserved: readonly string[], variables: JsonObject = {}): void {
  const name = reserved.find((each) => isAnswer(own(variables, each)));
  if (name === undefined) return;
  throw new PawlError(
    'INVALID_INPUT',
    `A human task decides the variable ${JSON.stringify(name)}, so a start can give it only as false or null.`,
  );
}
