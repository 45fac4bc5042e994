import type { Pending, TaskEffect } from '../effect.ts';
import type { Failure } from '../failure.ts';
import { effectKey } from '../ids.ts';
import type { TaskInput, Timed } from '../input.ts';
import { sameJson, type JsonObject } from '../json.ts';
import { least } from '../least.ts';
import { deadlineOf, findPending, type Run } from '../run.ts';

export type OpenTask = Pending<TaskEffect>;
export type Verdict = TaskInput & { readonly type: 'decide' };

/** The moment from which a task can no longer be decided, even if its timer is late. */
export function closesAt(run: Run, task: TaskEffect): number | undefined {
  return least(task.expiresAt, deadlineOf(run));
}

/** Who holds the task at this time. A claim lapses even if its timer is late. */
export function holderOf({ claimedBy, claimedUntil = Infinity }: OpenTask, at: number): string | undefined {
  return at < claimedUntil ? claimedBy : undefined;
}

export function revisionOf({ edits = 0 }: OpenTask): number {
  return edits + 1;
}

/** The arguments that an approval changes the call to. Repeating the present ones is no edit. */
export function editOf({ question }: OpenTask, { args }: Verdict): JsonObject | undefined {
  return question.kind === 'approval' && !sameJson(args, question.call.args) ? args : undefined;
}

export function taskNotFound(id: string): Failure {
  return { code: 'TASK_NOT_FOUND', message: `There is no open task ${JSON.stringify(id)}.` };
}

/** Why this person may not do this with the task now. */
export function taskRefusal(run: Run, input: Timed<TaskInput>): Failure | undefined {
  const { effectId, by, group, at } = input;
  const id = effectKey(run.start.id, effectId);
  const refuse = (code: string, why: string): Failure => ({ code, message: `Task ${id} ${why}.` });

  const task = findPending(run, effectId);
  if (task?.kind !== 'task') {
    const earlier = run.closedTasks.find((other) => other.id === effectId);
    return earlier ? refuse('TASK_CLOSED', `is closed: ${earlier.how}`) : taskNotFound(id);
  }
  if (at >= (closesAt(run, task) ?? Infinity)) return refuse('TASK_CLOSED', 'is closed: it expired');
  if (input.type === 'reassign') return undefined;
  if (group !== undefined && !task.groups.includes(group)) {
    return refuse('FORBIDDEN', `is no longer addressed to ${group}`);
  }
  const holder = holderOf(task, at) ?? by;
  if (holder !== by) return refuse('TASK_CLAIMED', `is claimed by ${holder}`);

  const objection =
    input.type === 'decide' ? (verdictRefusal(task, input) ?? approverRefusal(run, task, input)) : undefined;
  return objection && refuse(...objection);
}

type Refusal = [code: string, why: string];

/** Why the task cannot take this verdict. Each kind of task takes only some. */
function verdictRefusal({ question }: OpenTask, { verdict, args }: Verdict): Refusal | undefined {
  const held = question.kind === 'approval' && question.mode === 'before';
  if (question.kind === 'input' && verdict !== 'replied') {
    return ['INVALID_INPUT', 'asks for a value. Reply to it'];
  }
  if (question.kind === 'approval' && verdict === 'replied') {
    return ['INVALID_INPUT', 'is an approval, and takes no reply. Approve or reject it'];
  }
  if (!held && (verdict === 'revised' || args !== undefined)) {
    return ['INVALID_INPUT', 'is about a call that was already made, so it cannot be edited or sent back'];
  }
  return undefined;
}

function approverRefusal(run: Run, task: OpenTask, input: Verdict): Refusal | undefined {
  const { by, verdict, revision = 1 } = input;
  if (revision !== revisionOf(task)) {
    return ['TASK_CHANGED', `is at revision ${revisionOf(task)}. Read it again, and name that revision`];
  }
  if (verdict !== 'approved' || task.required === undefined) return undefined;
  if (run.starters.includes(by))
    return ['FORBIDDEN', `must be approved by others than ${by}, who started the run`];
  if (!editOf(task, input) && task.approvals?.some((approval) => approval.by === by)) {
    return ['TASK_ALREADY_APPROVED', `has the approval of ${by}, and needs another person's`];
  }
  return undefined;
}
