import type { Assent, TaskEffect } from '../effect.ts';
import { effectKey } from '../ids.ts';
import type { JsonObject } from '../json.ts';
import { rootOf, type Run } from '../run.ts';
import { iso, isoIfSet } from '../time.ts';
import { closesAt, revisionOf, type OpenTask } from './refusal.ts';

export type TaskView = TaskEffect['question'] &
  TaskFacts & {
    readonly context: JsonObject;
    /** Those given to this revision. */
    readonly approvals: readonly Assent[];
  };

export interface TaskFacts {
  readonly id: string;
  readonly runId: string;
  readonly rootId: string;
  /** The run's definition, as `name@version`. */
  readonly ref?: string;
  readonly startedBy?: string;
  /** Counts from 1, and goes up with each edit of the call. */
  readonly revision: number;
  readonly groups: readonly string[];
  readonly claimedBy?: string;
  /** When the claim lapses, unless its holder claims again. */
  readonly claimedUntil?: string;
  readonly createdAt: string;
  readonly expiresAt?: string;
  readonly escalatesAt?: string;
  /** If set, this many people must approve, and whoever started the run is not one of them. */
  readonly approvalsRequired?: number;
}

export function viewTask(run: Run, task: OpenTask): TaskView {
  return { ...factsOf(run, task), context: run.context, approvals: task.approvals ?? [], ...task.question };
}

export function factsOf(run: Run, task: OpenTask): TaskFacts {
  return {
    id: effectKey(run.start.id, task.id),
    runId: run.start.id,
    rootId: rootOf(run),
    ref: run.ref,
    startedBy: run.start.startedBy,
    revision: revisionOf(task),
    groups: task.groups,
    claimedBy: task.claimedBy,
    claimedUntil: isoIfSet(task.claimedUntil),
    createdAt: iso(task.requestedAt),
    expiresAt: isoIfSet(closesAt(run, task)),
    escalatesAt: isoIfSet(task.escalation?.at),
    approvalsRequired: task.required,
  };
}
