import type { DecisionContext } from '@pawl/kernel';
import { advanceCalls } from './calls.ts';
import { NOT_RUN } from './close-transcript.ts';
import type { Decided } from './events.ts';
import { applyEvents } from './evolve.ts';
import { CONVERSATION, findCall, reviewId, taskCallId, unfinished, type Loop } from './state.ts';

/**
 * Gives up the calls that have not begun, with their tasks. The run ends where its next turn would begin, so a call
 * that is under way finishes first, and so does a review.
 */
export function windDown(loop: Loop, now: DecisionContext): Decided {
  const { pending } = now.run;
  if (pending.some(({ id }) => id === CONVERSATION || id === reviewId(loop.turn))) return [];

  const withdrawn: Decided = [
    ...pending
      .filter(({ kind, id }) => kind === 'task' && findCall(loop, taskCallId(id))?.dispatched === false)
      .map(({ id }) => ({ type: 'effect.cancelled', data: { id } }) as const),
    ...unfinished(loop)
      .filter(({ dispatched }) => !dispatched)
      .map(({ id, tool }) => ({ type: 'agent.refused', data: { id, tool, error: NOT_RUN } }) as const),
  ];
  return [...withdrawn, ...advanceCalls(applyEvents(loop, withdrawn), now)];
}
