import type { HistoryEvent, Json, JsonObject, RunView, TaskView } from '@pawl/kernel';
import type { Paging, RunQuery as RunFilters } from '@pawl/ports';
import type { UsageQuery as UsageFilters } from '@pawl/runtime';

export type { Page } from '@pawl/ports';
export type { CaseCommand, Plan, PlanItem } from '@pawl/cmmn';
export type {
  FilePart,
  ForkRequest,
  MessageRequest,
  Pause,
  Priority,
  Prompt,
  SignalRequest,
  StartRequest,
  TaskEvent,
  TextPart,
  WhenBusy,
} from '@pawl/kernel';
// The gateway's schemas are checked against these same types, so the client cannot drift from the API.
export type { DefinitionFile } from '@pawl/definitions';
export type { TextPiece } from '@pawl/protocol';
export type {
  DeadLetterReplay,
  DeadLetterSummary,
  DeadLetterView as DeadLetter,
  DefinitionSummary,
  DefinitionView as Definition,
  Fleet,
  JournalDocument as Journal,
  PauseRequest,
  Publication,
  ScheduleView as Schedule,
  TaskDecision,
  UsageGroup,
} from '@pawl/runtime';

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

export interface RunQuery extends Partial<Omit<RunFilters, 'fork' | keyof Period>>, Period {}

export type UsageQuery = Partial<UsageFilters>;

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

export interface User {
  readonly name: string;
  readonly roles: readonly ('caller' | 'approver' | 'viewer' | 'admin')[];
  /** Absent without `auth`, when the one user is in every group. */
  readonly groups?: readonly string[];
  /** If set, the only definitions that they may start. */
  readonly definitions?: readonly string[];
  /** If set, every run that they start or see has these members in its context. */
  readonly context?: JsonObject;
}

export interface WaitOptions {
  /** Stops the waiting, and rejects with its reason. The run goes on. */
  readonly signal?: AbortSignal;
}

export interface WatchOptions extends WaitOptions {
  /** The `seq` of the last event that was seen. 0 by default. */
  readonly after?: number;
}
