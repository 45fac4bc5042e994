import { PawlError, type ChildEffect } from '@pawl/kernel';
import { changedBy, childRunRequest, valueOf } from '@pawl/model-elements';
import { childBudget } from '../budget.ts';
import { omit, withheldFromCall } from '../collections.ts';
import { leave } from '../leave.ts';
import { storeOutputs, sealVariables, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Runs another process as a child. Unless the model maps them, it gets the variables and gives back those it changed. */
export const call: NodeKind<'call'> = {
  enter(builder, token, { id, called, local, inputs }) {
    const name = builder.evaluate(token, (scope) => valueOf(called, scope));
    if (typeof name !== 'string') throw new PawlError('EXPRESSION_ERROR', 'Its calledElement is not text.');
    const variables = inputs
      ? valuesOf(builder, token, inputs)
      : omit(builder.variablesOf(token), withheldFromCall(builder, token));
    const target = local ? { processRef: builder.state.setup.ref, processId: name } : { processRef: name };
    const child = { type: 'process:start', target, variables, budget: childBudget(builder) } as const;
    const request = childRunRequest({ id, inputs }, child, builder.state.seals ?? {});
    sealVariables(builder, token);
    builder.await(token, request);
  },
  resume(builder, token, output, effect) {
    // A message could add a variable that the child was not given, and must not overwrite the caller's that way.
    const changed = omit(changedBy(output, (effect as ChildEffect).input), withheldFromCall(builder, token));
    storeOutputs(builder, token, output, changed);
    leave(builder, token);
  },
};
