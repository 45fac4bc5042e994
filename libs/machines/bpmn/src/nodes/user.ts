import { groupsOf, humanTaskRequest, replyOf } from '@pawl/model-elements';
import { shownVariables } from '../collections.ts';
import { leave } from '../leave.ts';
import { storeOutputs, sealVariables, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Asks the people of its candidate groups. They see its inputs, or else the variables. */
export const user: NodeKind<'user'> = {
  enter(builder, token, node) {
    const { inputs } = node;
    const groups = builder.evaluate(token, (scope) => groupsOf(node.groups, scope));
    const variables = inputs ? valuesOf(builder, token, inputs) : shownVariables(builder, token);
    sealVariables(builder, token);
    builder.await(token, humanTaskRequest(node, groups, variables));
  },
  resume(builder, token, decision) {
    storeOutputs(builder, token, replyOf(decision));
    leave(builder, token);
  },
};
