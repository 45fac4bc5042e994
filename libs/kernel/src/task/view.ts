import { extractFiles } from '../content.ts';
import type { GivenApproval, TaskEffect } from '../effect.ts';
import { effectKey } from '../ids.ts';
import { isJsonObject, jsonSize, type JsonObject } from '../json.ts';
import { rootOf, type Run } from '../run.ts';
import { cut } from '../text.ts';
import { iso, isoIfSet } from '../time.ts';
import { closesAt, revisionOf, type OpenTask } from './refusal.ts';

export type TaskView = TaskEffect['question'] &
  TaskFacts & {
    readonly context: JsonObject;
    /** Those given to this revision. */
    readonly approvals: readonly GivenApproval[];
    /** Set in a list, on a task whose files or large payload were left out. Read the task by its id to get all of it. */
    readonly abridged?: true;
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

/** The most that a list carries of one question's payload, as JSON. */
const LISTED_PAYLOAD_BYTES = 4096;
const LISTED_TITLE_CHARS = 200;

/** The task as a list shows it. Of a question's large payload only the title is left. A call loses only its files. */
export function abridgeTask(task: TaskView): TaskView {
  if (task.kind !== 'input') {
    const { value, files } = extractFiles(task as unknown as JsonObject);
    return files.length === 0 ? task : { ...(value as unknown as TaskView), abridged: true };
  }
  if (jsonSize(task.payload, LISTED_PAYLOAD_BYTES) <= LISTED_PAYLOAD_BYTES) return task;
  const title = isJsonObject(task.payload) ? task.payload.title : task.payload;
  const payload = typeof title === 'string' ? { title: cut(title, LISTED_TITLE_CHARS) } : {};
  return { ...task, payload, abridged: true };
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
