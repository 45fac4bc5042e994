import { awaitsSteps, exhaustion } from './budget.ts';
import { saveIfDue } from './checkpoint/save.ts';
import { endFrame, endRun, placeOf } from './ending.ts';
import { detectRunaway } from './guards.ts';
import { forgetListeners, syncWatches } from './listening.ts';
import { kindOf } from './nodes/index.ts';
import { MAIN, type Frame } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';
import { Visit } from './visit.ts';

const MOVES_PER_DECISION = 256;

/**
 * Moves every frame on until each waits for something. A graph can compute for a long time without a call,
 * so after a bounded effort the run sets a timer for now, which lets other runs have the reducer.
 */
export function advance(builder: WorkflowDecisionBuilder): void {
  while (
    !builder.ended &&
    !builder.isPauseDue &&
    builder.state.frames.some((frame) => move(builder, frame))
  ) {
    builder.effort += 1 / MOVES_PER_DECISION;
  }
  if (builder.isPauseDue && builder.state.pause === undefined) {
    const timer = builder.nextEffectId;
    builder.armPause(timer);
    builder.record({ type: 'workflow.paused', data: { timer } });
  }
  syncWatches(builder);
}

/** Whether the frame could do something. */
function move(builder: WorkflowDecisionBuilder, frame: Frame): boolean {
  const before = builder.events.length;
  if (!frame.doing) enter(builder, frame);
  else if (frame.doing.on === 'world' || frame.doing.on === 'fan' || frame.doing.on === 'join') {
    const visit = new Visit(builder, frame.id);
    visit.attempt(() => kindOf(visit.node).poll?.(visit));
  }
  return builder.events.length > before;
}

function enter(builder: WorkflowDecisionBuilder, frame: Frame): void {
  if (frame.id === MAIN && saveIfDue(builder)) return;
  if (awaitsSteps(builder)) return;
  const spent = exhaustion(builder);
  if (spent) {
    endRun(builder, { status: 'exhausted', reason: `${spent}, at ${placeOf(frame)}.` });
    return;
  }
  const looping = detectRunaway(frame);
  if (looping) {
    endFrame(builder, frame, looping);
    return;
  }

  forgetListeners(builder, frame);
  builder.record({ type: 'workflow.entered', data: { frame: frame.id, node: frame.cursor } });
  const visit = new Visit(builder, frame.id);
  visit.attempt(() => kindOf(visit.node).enter(visit));
}
