import type { HistoryEvent, JsonObject, RunStatus, RunType, RunView, TaskView } from '@pawl/kernel';

export type Run = RunView;
export type RunEvent = HistoryEvent;
export type Task = TaskView;

export interface StartRequest {
  readonly type: RunType;
  readonly input: JsonObject & { readonly agentRef: string; readonly prompt: string };
  /** 1 to 128 of `A-Z a-z 0-9 _ -`. The same start again returns the same run. A UUID by default. */
  readonly id?: string;
  /** Facts that tools and tasks receive, and that no model can change. */
  readonly context?: JsonObject;
  /** Runs that share it go one at a time, and continue one transcript. */
  readonly conversationId?: string;
}

export interface Page<Item> {
  readonly items: Item[];
  /** Pass it as `cursor` for the next page. Null on the last. */
  readonly next: string | null;
}

export interface Paging {
  readonly limit?: number;
  readonly cursor?: string;
}

export interface RunQuery extends Paging {
  readonly status?: RunStatus;
  /** `name` for any version, or `name@3`. */
  readonly ref?: string;
  /** The code of the run's error. */
  readonly code?: string;
  readonly conversationId?: string;
  /** Created at or after this time. A string is ISO 8601. */
  readonly since?: Date | string;
  /** Created before this time. */
  readonly until?: Date | string;
}

export interface TaskQuery extends Paging {
  /** Finds the tasks of this run and of its descendants. */
  readonly runId?: string;
  readonly group?: string;
}

export interface DecisionOptions {
  readonly comment?: string;
  /** The revision of the task that was looked at. The decision is refused if it is not the current one. */
  readonly revision?: number;
}

export interface TaskDecision {
  readonly id: string;
  readonly runId: string;
  readonly verdict: 'approved' | 'rejected';
}

export interface DefinitionFile {
  /** Its name tells the definition's kind. */
  readonly file: string;
  readonly source: string;
}

export interface Publication {
  readonly kind: 'agent';
  readonly ref: string;
  readonly version: number;
  /** What the author should know, though the definition is valid. */
  readonly notices: readonly string[];
}

export interface WaitOptions {
  /** Stops the waiting, and rejects with its reason. The run goes on. */
  readonly signal?: AbortSignal;
}

export interface WatchOptions extends WaitOptions {
  /** The `seq` of the last event that was seen. 0 by default. */
  readonly after?: number;
}
