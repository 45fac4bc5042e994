import { groupsOf, humanTaskRequest, replyOf } from '@pawl/model-elements';
import { shownVariables } from '../collections.ts';
import { leave } from '../leave.ts';
import { keep, sealVariables, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Asks the people of its candidate groups. They see its inputs, or else the variables. */
export const user: NodeKind<'user'> = {
  enter(stride, token, node) {
    const { inputs } = node;
    const groups = stride.evaluate(token, (around) => groupsOf(node.groups, around));
    const variables = inputs ? valuesOf(stride, token, inputs) : shownVariables(stride, token);
    sealVariables(stride, token);
    stride.await(token, humanTaskRequest(node, groups, variables));
  },
  resume(stride, token, decision) {
    keep(stride, token, replyOf(decision));
    leave(stride, token);
  },
};
