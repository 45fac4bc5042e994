import type { Failure } from './failure.ts';
import type { Confinement, Grant } from './grant.ts';
import { sameJson, type JsonObject } from './json.ts';
import type { Priority } from './priority.ts';
import type { AgentInput, CaseInput, ProcessInput, RunType, WorkflowInput } from './run-type.ts';
import type { Trace } from './trace.ts';
import type { WhenBusy } from './when-busy.ts';

/** A start as a caller writes it. */
export type StartRequest = Pick<Start, 'context' | 'conversationId' | 'whenBusy' | 'priority'> & {
  /** 1 to 128 of `A-Z a-z 0-9 _ -`. The same start again returns the same run. Chosen for you by default. */
  readonly id?: string;
} & (
    | { readonly type: 'agent:run' | 'ai:generate'; readonly input: AgentInput }
    | { readonly type: 'workflow:run'; readonly input: WorkflowInput }
    | { readonly type: 'process:start'; readonly input: ProcessInput }
    | { readonly type: 'case:start'; readonly input: CaseInput }
  );

/** A fork as an operator asks for it. */
export interface ForkRequest {
  /** The `seq` of an event. The fork shares the history up to the end of that event's entry. */
  readonly at: number;
  /** Chosen for you by default. The same fork again returns the same run. */
  readonly id?: string;
  /** Another spec, or another version of it, as `name` or `name@3`. */
  readonly ref?: string;
  /** Inputs, or values of a workflow's board, to add or replace. */
  readonly variables?: JsonObject;
}

/** A start that has been checked, with its id and its origin. */
export interface Start {
  readonly id: string;
  readonly type: RunType;
  readonly input: JsonObject;
  /** Facts that tools and tasks receive, and that no model can change. */
  readonly context?: JsonObject;
  /** Runs that share it go one at a time, and continue one transcript. */
  readonly conversationId?: string;
  /** What it does if a run of its conversation is in progress. `queue` by default. */
  readonly whenBusy?: WhenBusy;
  /** `normal` by default. Children inherit it. */
  readonly priority?: Priority;
  readonly startedBy?: string;
  /** Its starter may reach only what they began, so it cannot join another's conversation. */
  readonly confined?: true;
  /** The limits of its starter's token. Children inherit them. */
  readonly confinement?: Confinement;
  readonly reply?: Reply;
  readonly parent?: Parent;
  readonly fork?: Fork;
  readonly trace?: Trace;
}

/** Where a forked run came from. */
export interface Fork {
  readonly runId: string;
  /** An event of the last entry that the two runs share. */
  readonly seq: number;
  /** A child that is forked by itself has no parent any more, and stays bound by what it was granted. */
  readonly grant?: Grant;
}

export function grantOf({ parent, fork }: Start): Grant | undefined {
  return parent ?? fork?.grant;
}

/** How a caller on NATS wants to be answered. */
export interface Reply {
  /** Set when the caller is confined to subjects of its own. */
  readonly caller?: string;
  readonly protobuf?: boolean;
}

/** What a child run inherits. */
export interface Parent extends Grant {
  readonly runId: string;
  /** The parent's effect that the child's end settles. */
  readonly effectId: string;
  readonly rootId: string;
  /** How many of the run's ancestors are agents. */
  readonly depth: number;
  readonly revision: number;
  readonly deadlineAt?: number;
}

/** Whether a second start under one id repeats the first. Its priority, its `whenBusy`, its trace and how it wants its reply do not matter. */
export function sameStart(a: Start, b: Start): boolean {
  return (
    a.type === b.type &&
    a.conversationId === b.conversationId &&
    a.startedBy === b.startedBy &&
    a.fork?.runId === b.fork?.runId &&
    a.fork?.seq === b.fork?.seq &&
    sameJson(a.input, b.input) &&
    sameJson(a.context ?? {}, b.context ?? {})
  );
}

export function startConflict(id: string): Failure {
  return { code: 'RUN_ID_CONFLICT', message: `Run ${id} exists with a different start. Choose another id.` };
}

/** Whether an admin sent this start. Nobody on NATS is one. */
export function isFromAdmin({ confined, reply }: Start): boolean {
  return !confined && reply === undefined;
}

/** The group that has only this user in it. A run's question to its starter is addressed to it. */
export function starterGroup(user: string): string {
  return `user:${user}`;
}
