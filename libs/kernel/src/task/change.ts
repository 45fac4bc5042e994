import { dueAt, type Decision } from '../effect.ts';
import type { TaskChange } from '../event.ts';
import { findPending, type Run } from '../run.ts';
import type { OpenTask } from './refusal.ts';

const UNCLAIMED = { claimedBy: undefined, claimedUntil: undefined };

/** Folds a change into an open task. A timer is never re-armed, so a new due time takes a new attempt. */
export function changeTask(run: Run, event: TaskChange): Run {
  const before = findPending(run, event.data.id);
  if (before?.kind !== 'task') return run;

  const after = applyTaskChange(before, event);
  const fired = event.type === 'task.lapsed' || event.type === 'task.escalated';
  const rearmed = fired || dueAt(after) !== dueAt(before);
  const task = rearmed ? { ...after, attempt: before.attempt + 1 } : after;
  return {
    ...run,
    pending: run.pending.map((effect) => (effect === before ? task : effect)),
    abandoned: rearmed && !fired && dueAt(before) !== undefined ? [...run.abandoned, before] : run.abandoned,
  };
}

/** How a task was decided, worded for the error that a later attempt to decide it gets. */
export function howDecided({ by, verdict }: Decision): string {
  const deed = {
    approved: 'approved it',
    rejected: 'rejected it',
    revised: 'sent it back',
    replied: 'replied',
  };
  return `${by} ${deed[verdict]}`;
}

export function applyTaskChange(task: OpenTask, { type, data }: TaskChange): OpenTask {
  switch (type) {
    case 'task.claimed':
    case 'task.renewed':
      return { ...task, claimedBy: data.by, claimedUntil: data.until };
    case 'task.released':
    case 'task.lapsed':
      return { ...task, ...UNCLAIMED };
    case 'task.reassigned':
      return { ...task, ...UNCLAIMED, groups: data.groups };
    case 'task.escalated':
      return { ...task, ...UNCLAIMED, groups: data.groups, escalation: undefined };
    case 'task.approved': {
      const approvals = [...(task.approvals ?? []), { by: data.by, comment: data.comment }];
      return { ...task, ...UNCLAIMED, approvals };
    }
    case 'task.edited': {
      const { question, edits = 0 } = task;
      if (question.kind !== 'approval') return task;
      const call = { ...question.call, args: data.args };
      return { ...task, question: { ...question, call }, edits: edits + 1, approvals: [] };
    }
  }
}
