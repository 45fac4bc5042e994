import type { Trigger } from '@pawl/kernel';
import { endRun, placeOf } from './ending.ts';
import type { WorkflowSetup } from './setup.ts';
import { MAIN, nodeOf } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';

/** A fork's variables are written to the board. Another graph must have each node that a frame is at. */
export function fork(
  builder: WorkflowDecisionBuilder,
  { setup, variables = {} }: Trigger<WorkflowSetup> & { type: 'fork' },
): void {
  const before = builder.state;
  if (setup) builder.record({ type: 'workflow.started', data: setup });
  const lost = before.frames.find(
    (frame) => nodeOf(builder.state, frame)?.kind !== nodeOf(before, frame)?.kind,
  );
  if (lost) {
    endRun(builder, { status: 'crashed', reason: `The new graph has no such ${placeOf(lost)}.` });
    return;
  }

  for (const [key, value = null] of Object.entries(variables)) {
    builder.record({ type: 'workflow.wrote', data: { frame: MAIN, key, mode: 'overwrite', value } });
  }
}
