import { resolveDoubt } from './doubt.ts';
import type { Decision, TaskEffect } from './effect.ts';
import type { Failure } from './failure.ts';
import { effectKey } from './ids.ts';
import type { TaskInput, Timed } from './input.ts';
import { IGNORED, preceded, type Reaction } from './reaction.ts';
import { deadlineOf, least, findPending, type Run } from './run.ts';

/** The moment from which a task can no longer be decided, even if its timer is late. */
export function closesAt(run: Run, task: TaskEffect): number | undefined {
  return least(task.expiresAt, deadlineOf(run));
}

export function taskNotFound(id: string): Failure {
  return { code: 'TASK_NOT_FOUND', message: `There is no open task ${JSON.stringify(id)}.` };
}

/** Why this person may not claim, release or decide this task now. */
export function taskRefusal(run: Run, input: Timed<TaskInput>): Failure | undefined {
  const { effectId, by, at } = input;
  const id = effectKey(run.start.id, effectId);
  const closed = (how: string): Failure => ({
    code: 'TASK_CLOSED',
    message: `Task ${id} is closed: ${how}.`,
  });

  const task = findPending(run, effectId);
  if (task?.kind !== 'task') {
    const earlier = run.closedTasks.find((other) => other.id === effectId);
    return earlier ? closed(earlier.how) : taskNotFound(id);
  }
  if (at >= (closesAt(run, task) ?? Infinity)) return closed('it expired');
  if (task.claimedBy !== undefined && task.claimedBy !== by) {
    return { code: 'TASK_CLAIMED', message: `Task ${id} is claimed by ${task.claimedBy}.` };
  }
  if (input.type === 'decide' && input.verdict === 'replied' && task.question.kind === 'approval') {
    return {
      code: 'INVALID_INPUT',
      message: `Task ${id} is an approval, and takes no reply. Approve or reject it.`,
    };
  }
  return undefined;
}

export function workOnTask(run: Run, input: Timed<TaskInput>): Reaction {
  const task = findPending(run, input.effectId);
  if (task?.kind !== 'task' || taskRefusal(run, input)) return IGNORED;

  const data = { id: task.id, by: input.by };
  // Recording the miss moves the head, which shuts out an append of this input that is still on its way.
  if (input.at > (input.validUntil ?? Infinity)) return { events: [{ type: 'task.missed', data }] };

  const claim = task.claimedBy === undefined ? [{ type: 'task.claimed', data } as const] : [];
  switch (input.type) {
    case 'claim':
      return { events: claim };
    case 'release':
      return task.claimedBy === undefined ? IGNORED : { events: [{ type: 'task.released', data }] };
    case 'decide': {
      const decision: Decision = { verdict: input.verdict, by: input.by, comment: input.comment };
      const effect: Reaction =
        task.question.kind === 'unknown-outcome'
          ? resolveDoubt(run, task.question, input)
          : { events: [], next: { type: 'resume', effect: task, outcome: { ok: true, value: decision } } };
      return preceded([...claim, { type: 'task.decided', data: { id: task.id, ...decision } }], effect);
    }
  }
}
