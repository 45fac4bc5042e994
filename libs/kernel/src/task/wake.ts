import { dueAt } from '../effect.ts';
import { handleTaskEnd } from '../hold.ts';
import { prependEvents, type Reaction } from '../reaction.ts';
import type { Run } from '../run.ts';
import type { OpenTask } from './refusal.ts';

const EXPIRED = { code: 'TASK_EXPIRED', message: 'Nobody decided the task in time.' };

/** A task has one timer, for the earliest of its expiry, its escalation and the lapse of its claim. */
export function wakeTask(run: Run, task: OpenTask): Reaction {
  const { id, escalation, claimedBy, claimedUntil } = task;
  const due = dueAt(task);
  if (escalation && escalation.at === due) {
    const groups = [...new Set([...task.groups, ...escalation.groups])];
    return { events: [{ type: 'task.escalated', data: { id, groups } }] };
  }
  if (claimedBy !== undefined && claimedUntil === due) {
    return { events: [{ type: 'task.lapsed', data: { id, by: claimedBy } }] };
  }
  return prependEvents(
    [{ type: 'task.expired', data: { id } }],
    handleTaskEnd(run, task, { ok: false, error: EXPIRED }),
  );
}
