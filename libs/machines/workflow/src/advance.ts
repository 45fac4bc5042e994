import { awaitsSteps, exhaustion } from './budget.ts';
import { saveIfDue } from './checkpoint/save.ts';
import { endFrame, endRun, placeOf } from './ending.ts';
import { runaway } from './guards.ts';
import { forgetListeners, tendWatches } from './listening.ts';
import { kindOf } from './nodes/index.ts';
import { MAIN, type Frame } from './state.ts';
import type { Stride } from './stride.ts';
import { Visit } from './visit.ts';

const MOVES_PER_STRIDE = 256;

/**
 * Moves every frame on until each waits for something. A graph can compute for a long time without a call,
 * so after a bounded effort the run sets a timer for now, which lets other runs have the reducer.
 */
export function advance(stride: Stride): void {
  while (!stride.ended && !stride.isPauseDue && stride.state.frames.some((frame) => move(stride, frame))) {
    stride.effort += 1 / MOVES_PER_STRIDE;
  }
  if (stride.isPauseDue && stride.state.pause === undefined) {
    const timer = stride.nextEffectId;
    stride.armPause(timer);
    stride.record({ type: 'workflow.paused', data: { timer } });
  }
  tendWatches(stride);
}

/** Whether the frame could do something. */
function move(stride: Stride, frame: Frame): boolean {
  const before = stride.events.length;
  if (!frame.doing) enter(stride, frame);
  else if (frame.doing.on === 'world' || frame.doing.on === 'fan' || frame.doing.on === 'join') {
    const visit = new Visit(stride, frame.id);
    visit.attempt(() => kindOf(visit.node).poll?.(visit));
  }
  return stride.events.length > before;
}

function enter(stride: Stride, frame: Frame): void {
  if (frame.id === MAIN && saveIfDue(stride)) return;
  if (awaitsSteps(stride)) return;
  const spent = exhaustion(stride);
  if (spent) {
    endRun(stride, { status: 'exhausted', reason: `${spent}, at ${placeOf(frame)}.` });
    return;
  }
  const looping = runaway(frame);
  if (looping) {
    endFrame(stride, frame, looping);
    return;
  }

  forgetListeners(stride, frame);
  stride.record({ type: 'workflow.entered', data: { frame: frame.id, node: frame.cursor } });
  const visit = new Visit(stride, frame.id);
  visit.attempt(() => kindOf(visit.node).enter(visit));
}
