import { dueAt } from './effect.ts';
import type { WakeInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { findPending, type Run } from './run.ts';
import { wakeTask } from './task/wake.ts';

/** Fires a timer, moves a task on, or releases a call's next attempt. */
export function wake(run: Run, { effectId: id, attempt }: WakeInput): Reaction {
  const effect = findPending(run, id);
  if (effect?.attempt !== attempt || dueAt(effect) === undefined) return IGNORED;

  switch (effect.kind) {
    case 'timer':
      return {
        events: [{ type: 'timer.fired', data: { id } }],
        next: { type: 'resume', effect, outcome: { ok: true, value: null } },
      };
    case 'task':
      return wakeTask(run, effect);
    default:
      return { events: [{ type: 'call.retried', data: { id, attempt: attempt + 1 } }] };
  }
}
