import type { JsonObject } from './json.ts';

/** What a token limits its holder to. Every descendant of a run that it starts is bound by it too. */
export interface Confinement {
  /** The names of all the definitions that may be started. Absent allows any. */
  readonly definitions?: readonly string[];
  /** Members that the context of each run has. */
  readonly context?: JsonObject;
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

/** The people whom a gate asks. */
export type Panel = Pick<Gate, 'groups' | 'required'>;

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
