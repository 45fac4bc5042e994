import type { Decision } from '@pawl/kernel';
import { groupsOf, replySchema } from '@pawl/model-elements';
import { leave } from '../leave.ts';
import { keep, sealVariables, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Asks the people of its candidate groups. They see its inputs, or else every variable. */
export const user: NodeKind<'user'> = {
  enter(stride, token, node) {
    const { id, name, documentation, inputs } = node;
    const groups = stride.evaluate(token, (around) => groupsOf(node.groups, around));
    const variables = inputs ? valuesOf(stride, token, inputs) : stride.variablesOf(token);
    const payload = { title: name, description: documentation, element: id, variables };
    sealVariables(stride, token);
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
