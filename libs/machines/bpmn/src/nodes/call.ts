import { PawlError, type ChildEffect } from '@pawl/kernel';
import { changedBy, childRunRequest, valueOf } from '@pawl/model-elements';
import { childBudget } from '../budget.ts';
import { omit, withheldFromCall } from '../collections.ts';
import { leave } from '../leave.ts';
import { keep, sealVariables, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Runs another process as a child. Unless the model maps them, it gets the variables and gives back those it changed. */
export const call: NodeKind<'call'> = {
  enter(stride, token, { id, called, local, inputs }) {
    const name = stride.evaluate(token, (around) => valueOf(called, around));
    if (typeof name !== 'string') throw new PawlError('EXPRESSION_ERROR', 'Its calledElement is not text.');
    const variables = inputs
      ? valuesOf(stride, token, inputs)
      : omit(stride.variablesOf(token), withheldFromCall(stride, token));
    const target = local ? { processRef: stride.state.setup.ref, processId: name } : { processRef: name };
    const child = { type: 'process:start', target, variables, budget: childBudget(stride) } as const;
    const request = childRunRequest({ id, inputs }, child, stride.state.seals ?? {});
    sealVariables(stride, token);
    stride.await(token, request);
  },
  resume(stride, token, output, effect) {
    // A message could add a variable that the child was not given, and must not overwrite the caller's that way.
    const changed = omit(changedBy(output, (effect as ChildEffect).input), withheldFromCall(stride, token));
    keep(stride, token, output, changed);
    leave(stride, token);
  },
};
