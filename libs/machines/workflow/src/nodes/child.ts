import { least, type ChildEffect } from '@pawl/kernel';
import { stepsLeft } from '../budget.ts';
import type { Visit } from '../visit.ts';

/**
 * Starts a child run, and gives its effect's id. Under `maxSteps`, a child that is a graph is lent up to `share` of
 * the steps that are left, which nothing else may take until it ends. With none left, the run ends.
 */
export function startChild(visit: Visit, child: Omit<ChildEffect, 'kind' | 'id'>, share: number): string {
  const { builder } = visit;
  if (child.type !== 'workflow:run' || builder.state.setup.maxSteps === undefined)
    return builder.request('child.started', child);

  const left = stepsLeft(builder);
  if (left < 1) visit.endIfExhausted();
  const asked = child.input.maxSteps as number | undefined;
  const steps = Math.max(1, Math.floor(least(asked, share, left) ?? left));
  const effect = builder.request('child.started', { ...child, input: { ...child.input, maxSteps: steps } });
  builder.record({ type: 'workflow.lent', data: { effect, steps } });
  return effect;
}
