import type { Node } from '../graph/graph.ts';
import { agent } from './agent.ts';
import { assign } from './assign.ts';
import { branch } from './branch.ts';
import { foreach } from './foreach.ts';
import { halt } from './halt.ts';
import { human } from './human.ts';
import { infer } from './infer.ts';
import { join } from './join.ts';
import type { NodeKind } from './kind.ts';
import { parallel } from './parallel.ts';
import { subgraph } from './subgraph.ts';
import { tool } from './tool.ts';
import { wait } from './wait.ts';

export const KINDS = {
  agent,
  assign,
  branch,
  foreach,
  halt,
  human,
  infer,
  join,
  parallel,
  subgraph,
  tool,
  wait,
};

/** For a node of a graph that has been checked. */
export function kindOf({ kind }: Node): NodeKind {
  return KINDS[kind as keyof typeof KINDS];
}
