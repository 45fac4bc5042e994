import type { Failure } from './failure.ts';
import { sameJson, type JsonObject } from './json.ts';
import type { Trace } from './trace.ts';

export const RUN_TYPES = ['agent:run', 'ai:generate', 'workflow:run', 'process:start', 'case:start'] as const;
export type RunType = (typeof RUN_TYPES)[number];

interface InputKeys {
  /** Names the definition. */
  readonly ref: string;
  /** Holds a definition in its place. */
  readonly inline?: string;
  /** Holds the values that the run starts with. An agent's are the inputs themselves. */
  readonly variables?: string;
}

export const RUN_INPUTS: Readonly<Record<RunType, InputKeys>> = {
  'agent:run': { ref: 'agentRef' },
  'ai:generate': { ref: 'agentRef' },
  'workflow:run': { ref: 'workflowRef', inline: 'workflow', variables: 'board' },
  'process:start': { ref: 'processRef', variables: 'variables' },
  'case:start': { ref: 'caseRef', variables: 'variables' },
};

export function isAgentRun(type: RunType): type is 'agent:run' | 'ai:generate' {
  return RUN_INPUTS[type].ref === 'agentRef';
}

/** A start as a caller writes it. */
export type StartRequest = Pick<Start, 'context' | 'conversationId'> & {
  /** 1 to 128 of `A-Z a-z 0-9 _ -`. The same start again returns the same run. Chosen for you by default. */
  readonly id?: string;
} & (
    | { readonly type: 'agent:run' | 'ai:generate'; readonly input: AgentInput }
    | { readonly type: 'workflow:run'; readonly input: WorkflowInput }
    | { readonly type: 'process:start'; readonly input: ProcessInput }
    | { readonly type: 'case:start'; readonly input: CaseInput }
  );

export interface AgentInput extends JsonObject {
  readonly agentRef: string;
  readonly prompt: string;
}

export interface ProcessInput extends JsonObject {
  readonly processRef: string;
  /** Another process of the same file. */
  readonly processId?: string;
  readonly variables?: JsonObject;
}

/** It has either a `workflowRef` or a `workflow`. */
export interface WorkflowInput extends JsonObject {
  readonly workflowRef?: string;
  readonly workflow?: JsonObject;
  readonly board?: JsonObject;
  readonly maxSteps?: number;
  readonly maxTokens?: number;
  readonly deadlineSeconds?: number;
  /** The checkpoint to go on from, as `server:key` or `server:key@seq`. */
  readonly resume?: string;
  /** Resumes even though the checkpoint was taken from another graph. */
  readonly resumeForce?: boolean;
}

export interface CaseInput extends JsonObject {
  readonly caseRef: string;
  readonly variables?: JsonObject;
}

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
  readonly startedBy?: string;
  /** Its starter may reach only what they began, so it cannot join another's conversation. */
  readonly confined?: true;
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

/** The part of a child's inheritance that the parent's machine chooses. */
export interface Grant {
  /** Absent is no cap. */
  readonly maxTokens?: number;
  readonly maxCost?: number;
  /** Lowers an agent's `maxIterations`. */
  readonly maxTurns?: number;
  /** How long the child may take, from when it was asked for. */
  readonly withinMs?: number;
  readonly gates: readonly Gate[];
  /** If set, the child may call only what these namespaces and tool names cover. */
  readonly tools?: readonly string[];
  /** The child's inline graph is a part of its parent's own, and as trusted as that. */
  readonly vouched?: true;
  /** The parent is a case, which answers the child's requests. */
  readonly governed?: true;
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
  /** The definition, as `name@version`. Absent for one that came inline. */
  readonly ref?: string;
  /** The definition store's revision, at which descendants resolve their refs. */
  readonly revision: number;
  readonly context: JsonObject;
  readonly setup: Setup;
  readonly warnings: readonly string[];
}

/** Whether a second start under one id repeats the first. Its trace, and how it wants its reply, do not matter. */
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
