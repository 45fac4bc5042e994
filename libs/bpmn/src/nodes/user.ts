import { PawlError, type Decision, type Json, type JsonObject } from '@pawl/kernel';
import { isLiteral, valueOf } from '@pawl/notation';
import { leave } from '../leave.ts';
import type { Node } from '../process.ts';
import { keep, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Asks the people of its candidate groups. They see its inputs, or else every variable. */
export const user: NodeKind<'user'> = {
  enter(stride, token, node) {
    const { id, name, documentation, inputs } = node;
    const named = stride.evaluate(token, (around) => node.groups.map((term) => valueOf(term, around)));
    const groups = named.length > 0 ? [...new Set(named.flatMap(groupsIn))] : ['approvers'];
    const variables = inputs ? valuesOf(stride, token, inputs) : stride.variablesOf(token);
    const payload = { title: name, description: documentation, element: id, variables };
    stride.await(token, {
      type: 'task.opened',
      data: { groups, question: { kind: 'input', schema: replySchema(node), payload } },
    });
  },
  resume(stride, token, decision) {
    keep(stride, token, (decision as Decision).value ?? null);
    leave(stride, token);
  },
};

function groupsIn(value: Json): string[] {
  const groups = typeof value === 'string' ? value.split(',').map((group) => group.trim()) : value;
  const isName = (group: Json): group is string => typeof group === 'string' && /^.{1,256}$/.test(group);
  if (Array.isArray(groups) && groups.length > 0 && groups.every(isName)) return groups;
  throw new PawlError('EXPRESSION_ERROR', 'Its candidate groups must be one or more names.');
}

/** A reply that lacks what the outputs read is refused, and does not fail the run. */
function replySchema({ outputs = [] }: Node): JsonObject {
  const read = outputs.flatMap(({ source = '' }) =>
    isLiteral(source) ? (/^[^.[]+/.exec(source) ?? []) : [],
  );
  const required = [...new Set(read)];
  if (required.length === 0) return {};
  return { type: 'object', properties: Object.fromEntries(required.map((name) => [name, {}])), required };
}
