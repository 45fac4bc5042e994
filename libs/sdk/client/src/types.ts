import type { DefinitionKind } from '@pawl/definitions';
import type { Decision, Entry, HistoryEvent, Json, JsonObject, RunView, TaskView } from '@pawl/kernel';
import type { Paging, RunQuery as RunFilters } from '@pawl/ports';

export type { Page } from '@pawl/ports';
export type { CaseCommand, Plan, PlanItem } from '@pawl/cmmn';
export type { ForkRequest, MessageRequest, SignalRequest, StartRequest, TaskEvent } from '@pawl/kernel';

export type Run = RunView;
export type RunEvent = HistoryEvent;
export type Task = TaskView;

export type PageQuery = Partial<Paging>;

export interface Period {
  /** Created at or after this time. A string is ISO 8601. */
  readonly since?: Date | string;
  /** Created before this time. */
  readonly until?: Date | string;
}

export interface RunQuery extends Partial<Omit<RunFilters, keyof Period>>, Period {}

export interface TaskQuery extends PageQuery, Period {
  readonly group?: string;
  /** Finds the tasks of this run and of its descendants. */
  readonly runId?: string;
}

export interface DecisionOptions {
  readonly comment?: string;
  /** The revision of the task that was looked at. The decision is refused if it is not the current one. */
  readonly revision?: number;
}

export interface ApprovalOptions extends DecisionOptions {
  /** In `before` mode, the arguments that the call is to have instead. */
  readonly args?: JsonObject;
}

export interface Reassignment {
  readonly groups: readonly string[];
  readonly comment?: string;
}

export interface Reply extends DecisionOptions {
  readonly value: Json;
}

export interface TaskDecision {
  readonly id: string;
  readonly runId: string;
  readonly verdict: Decision['verdict'];
}

/** A run's inputs and the events that were decided from them. Save it as JSON to replay it later. */
export interface Journal {
  readonly format: 'pawl-journal';
  readonly version: number;
  readonly runId: string;
  readonly entries: readonly Entry[];
}

export interface DeadLetterSummary {
  readonly id: string;
  readonly at: string;
  /** The queue or subject that the message came from. */
  readonly source: string;
  readonly reason: string;
  /** The length of the message. */
  readonly bytes: number;
}

export interface DeadLetter extends DeadLetterSummary {
  /** The message as it came, in base64. */
  readonly body: string;
}

export interface DefinitionFile {
  /** Its name tells the definition's kind. */
  readonly file: string;
  readonly source: string;
}

export interface Publication {
  readonly kind: DefinitionKind;
  readonly ref: string;
  readonly version: number;
  /** What the author should know, though the definition is valid. */
  readonly notices: readonly string[];
}

export interface DefinitionSummary {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The version that new runs get. It is 0 while there are only drafts. */
  readonly current: number;
  /** Oldest first. `publishedBy` is absent for one that a process published at start-up. */
  readonly versions: readonly {
    readonly version: number;
    readonly publishedAt: string;
    readonly publishedBy?: string;
    /** Set on a draft, which has never been current. */
    readonly staged?: true;
  }[];
}

export interface Definition extends DefinitionSummary {
  readonly version: number;
  readonly source: string;
}

export interface Fleet {
  /** Oldest first. */
  readonly processes: readonly {
    readonly id: string;
    readonly host: string;
    readonly version: string;
    readonly services: readonly string[];
    readonly queues: readonly string[];
    readonly startedAt: string;
    /** It is connected, and did not answer in time. */
    readonly busy?: true;
  }[];
  /** By name. */
  readonly queues: readonly {
    readonly name: string;
    readonly service: string;
    /** The provider, tool namespace or webhook that it is for. */
    readonly lane?: string;
    /** The processes that take its jobs. */
    readonly workers: number;
    readonly waiting: number;
    readonly inFlight: number;
    /** How many of those jobs wait for a quota or for room in the backlog, and not for a worker. */
    readonly throttled: number;
    /** When its oldest job, waiting or in flight, was queued. */
    readonly oldestAt?: string;
  }[];
}

export interface User {
  readonly name: string;
  readonly roles: readonly ('caller' | 'approver' | 'viewer' | 'admin')[];
  /** Absent without `auth`, when the one user is in every group. */
  readonly groups?: readonly string[];
}

export interface WaitOptions {
  /** Stops the waiting, and rejects with its reason. The run goes on. */
  readonly signal?: AbortSignal;
}

export interface WatchOptions extends WaitOptions {
  /** The `seq` of the last event that was seen. 0 by default. */
  readonly after?: number;
}

/** A piece of what a model is writing. */
export interface TextPiece {
  /** The model call. Each of its attempts writes a text of its own. */
  readonly effectId: string;
  readonly attempt: number;
  /** The length of that text before this piece. */
  readonly offset: number;
  readonly text: string;
}
