import type { PauseCallInput, ResumeCallsInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { findPending, type Run } from './run.ts';
import { isQueued } from './view.ts';

/** Holds an attempt that has not begun. One that a worker has claimed may have, so it goes on. */
export function pauseCall(run: Run, { effectId: id, attempt, pause }: PauseCallInput): Reaction {
  const call = findPending(run, id);
  if (call?.attempt !== attempt || !isQueued(call) || call.claimedBy !== undefined) return IGNORED;
  return { events: [{ type: 'call.paused', data: { id, pause } }] };
}

/** Each call goes on as a new attempt, so that its job cannot be mistaken for the one that was held. */
export function resumeCalls(run: Run, { stillPaused }: ResumeCallsInput): Reaction {
  const released = run.pending.filter(({ paused }) => paused && !stillPaused.includes(paused.target));
  return { events: released.map(({ id }) => ({ type: 'call.resumed', data: { id } })) };
}
