import type { Effect, Outcome } from '@pawl/kernel';
import type { Path } from '@pawl/schema';
import type { z } from 'zod';
import type { Graph, Node } from '../graph/graph.ts';
import type { Predicate } from '../graph/predicate.ts';
import type { Visit } from '../visit.ts';

/** One kind of node: how it is written, and what it does. A `PawlError` that it throws takes its `error` edge. */
export interface NodeKind<N extends Node = Node> {
  readonly schema: z.ZodType<N>;
  /** The labels that it can emit. */
  readonly labels: readonly string[];
  /** By default, its `edges`. */
  exits?(node: N): Exit[];
  /** The graphs that it holds, each with its path from the node. */
  graphs?(node: N): [path: string[], graph: Graph][];
  predicates?(node: N): Predicate[];
  needs?(node: N): Needs;
  /** What its model effects ask. */
  question?(node: N): Question | undefined;

  /** Begins a visit, or a retry. It ends by leaving, or by waiting. */
  enter(visit: Visit<N>): void;
  /** One of the effects that it waits for has ended. */
  resume?(visit: Visit<N>, settled: Settled): void;
  /** Checks whether a signal, or the end of one of its frames or spawned children, lets it go on. */
  poll?(visit: Visit<N>): void;
}

/** Where in a node a target is written, and the target. */
export type Exit = [path: Path, to: string];

export interface Needs {
  readonly tool?: string;
  /** The tool is called where no person can be asked first. */
  readonly unattended?: true;
  readonly uri?: string;
  readonly model?: { readonly agentRef?: string };
}

export interface Question {
  readonly agentRef?: string;
  readonly system: string;
  readonly prompt: string;
  readonly reads?: readonly string[];
}

export interface Settled {
  readonly effect: Effect;
  readonly outcome: Outcome<unknown>;
}

/** Infers a kind's node from its schema. */
export function nodeKind<N extends Node>(kind: NodeKind<N>): NodeKind<N> {
  return kind;
}
