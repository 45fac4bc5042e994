import { own, PawlError, sameJson, type ChildEffect, type JsonObject } from '@pawl/kernel';
import { valueOf } from '@pawl/notation';
import { leave } from '../leave.ts';
import { keep, valuesOf } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Runs another process as a child. Unless the model maps them, it gets every variable and gives back those it changed. */
export const call: NodeKind<'call'> = {
  enter(stride, token, { called, local, inputs }) {
    const name = stride.evaluate(token, (around) => valueOf(called, around));
    if (typeof name !== 'string') throw new PawlError('EXPRESSION_ERROR', 'Its calledElement is not text.');
    const variables = inputs ? valuesOf(stride, token, inputs) : stride.variablesOf(token);
    const target = local ? { processRef: stride.state.setup.ref, processId: name } : { processRef: name };
    stride.await(token, {
      type: 'child.started',
      data: { type: 'process:start', input: { ...target, variables }, grant: { gates: [] } },
    });
  },
  resume(stride, token, output, effect) {
    const given = (effect as ChildEffect).input.variables as JsonObject;
    const changed = Object.entries(output as JsonObject).filter(
      ([name, value]) => !sameJson(value, own(given, name)),
    );
    keep(stride, token, output, Object.fromEntries(changed));
    leave(stride, token);
  },
};
