import type { Failure } from './failure.ts';
import { sameJson, type JsonObject } from './json.ts';

export const RUN_TYPES = ['agent:run', 'ai:generate'] as const;
export type RunType = (typeof RUN_TYPES)[number];

/** A start as a caller writes it. */
export interface StartRequest extends Pick<Start, 'type' | 'context' | 'conversationId'> {
  readonly input: JsonObject & { readonly agentRef: string; readonly prompt: string };
  /** 1 to 128 of `A-Z a-z 0-9 _ -`. The same start again returns the same run. Chosen for you by default. */
  readonly id?: string;
}

/** A fork as an operator asks for it. */
export interface ForkRequest {
  /** The `seq` of an event. The fork shares the history up to the end of that event's entry. */
  readonly at: number;
  /** Chosen for you by default. The same fork again returns the same run. */
  readonly id?: string;
  /** Another spec, or another version of it, as `name` or `name@3`. */
  readonly ref?: string;
  /** Inputs to add or replace. */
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
  readonly startedBy?: string;
  /** Its starter may reach only what they began, so it cannot join another's conversation. */
  readonly confined?: true;
  readonly reply?: Reply;
  readonly parent?: Parent;
  readonly fork?: Fork;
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
  /** 1 for the child of a root run. */
  readonly depth: number;
  readonly revision: number;
  readonly deadlineAt?: number;
}

/** The part of a child's inheritance that the parent's machine chooses. */
export interface Grant {
  /** Absent is no cap. */
  readonly maxTokens?: number;
  readonly gates: readonly Gate[];
}

/** Calls that a person must approve. */
export interface Gate {
  /** Namespaces and exact tool names. With none, `when` alone picks the calls. */
  readonly tools: readonly string[];
  /** A CEL condition over `tool`, `args` and `context`. Only a call for which it is false passes. */
  readonly when?: string;
  readonly groups: readonly string[];
  /** 0 waits until the deadline. */
  readonly timeoutSeconds: number;
  /** How many people must approve, none of whom started the run. */
  readonly required?: number;
  readonly escalation?: { readonly afterSeconds: number; readonly groups: readonly string[] };
}

/** What a start resolved to in the stores, looked up before its machine sees it. */
export type Admission<Setup = unknown> = Admitted<Setup> | { readonly ok: false; readonly error: Failure };

export interface Admitted<Setup = unknown> {
  readonly ok: true;
  /** The definition, as `name@version`. */
  readonly ref: string;
  /** The definition store's revision, at which descendants resolve their refs. */
  readonly revision: number;
  readonly context: JsonObject;
  readonly setup: Setup;
  readonly warnings: readonly string[];
}

/** Whether a second start under one id repeats the first. How it wants its reply does not matter. */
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
