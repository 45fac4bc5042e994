import { PawlError, type Json, type JsonObject } from '@pawl/kernel';
import type { TaskDefinition } from './task-definition.ts';
import { isLiteral } from './term.ts';

/** Whom a task is for. Each value is a list of names, or names with commas between. Throws `EXPRESSION_ERROR`. */
export function groupsOf(values: readonly Json[]): string[] {
  const groups = values.flatMap((value) =>
    typeof value === 'string' ? value.split(',').map((name) => name.trim()) : value,
  );
  const isName = (group: unknown): group is string => typeof group === 'string' && /^.{1,256}$/.test(group);
  if (values.length === 0) return ['approvers'];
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
