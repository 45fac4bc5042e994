import type { PauseCallInput, ResumeCallsInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { findPending, type Run } from './run.ts';
import { askAboutUnknownOutcome } from './unknown-outcome.ts';
import { isQueued } from './view.ts';

/**
 * Holds an attempt that has not begun. The sender has given up the attempt's job, so if a worker has claimed it after
 * all, nobody else would notice that worker's death. That is treated as a second claim is.
 */
export function pauseCall(
  run: Run,
  { effectId: id, attempt, pause }: PauseCallInput,
  approvers: readonly string[],
): Reaction {
  const call = findPending(run, id);
  if (call?.attempt !== attempt || !isQueued(call)) return IGNORED;
  if (call.kind === 'tool' && call.claimedBy !== undefined)
    return askAboutUnknownOutcome(run, call, 'It was claimed as it was being paused.', approvers);
  return { events: [{ type: 'call.paused', data: { id, pause } }] };
}

/** Each call goes on as a new attempt, so that its job cannot be mistaken for the one that was held. */
export function resumeCalls(run: Run, { stillPaused }: ResumeCallsInput): Reaction {
  const released = run.pending.filter(({ paused }) => paused && !stillPaused.includes(paused.target));
  return { events: released.map(({ id }) => ({ type: 'call.resumed', data: { id } })) };
}
