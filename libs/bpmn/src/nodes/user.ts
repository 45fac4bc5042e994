import type { Decision } from '@pawl/kernel';
import { groupsOf, replySchema, valueOf } from '@pawl/notation';
import { leave } from '../leave.ts';
import { keep, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Asks the people of its candidate groups. They see its inputs, or else every variable. */
export const user: NodeKind<'user'> = {
  enter(stride, token, node) {
    const { id, name, documentation, inputs } = node;
    const named = stride.evaluate(token, (around) => node.groups.map((term) => valueOf(term, around)));
    const groups = groupsOf(named);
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
