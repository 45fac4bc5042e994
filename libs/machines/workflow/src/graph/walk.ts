import { own } from '@pawl/kernel';
import { kindOf } from '../nodes/index.ts';
import type { Exit } from '../nodes/kind.ts';
import type { Graph, Node } from './graph.ts';

export function exitsOf(node: Node): Exit[] {
  return (
    kindOf(node).exits?.(node) ??
    Object.entries(node.edges ?? {}).map(([label, to]) => [['edges', label], to])
  );
}

/** The ids of the nodes that a run can get to from this one, with its own. */
export function reachable({ nodes }: Graph, from: string): Set<string> {
  const found = new Set([from]);
  for (const id of found) {
    const node = own(nodes, id);
    for (const [, to] of node ? exitsOf(node) : []) found.add(to);
  }
  return found;
}

/** The graphs that a graph's own nodes hold, each with its path from that graph. */
export function nestedIn({ nodes }: Graph): [path: string[], graph: Graph][] {
  return Object.entries(nodes).flatMap(([id, node]) =>
    (kindOf(node).graphs?.(node) ?? []).map(([path, graph]): [string[], Graph] => [
      ['nodes', id, ...path],
      graph,
    ]),
  );
}

/** Every node, at any depth. */
export function* allNodes(graph: Graph, at: readonly string[] = []): Generator<[path: string[], node: Node]> {
  for (const [id, node] of Object.entries(graph.nodes)) yield [[...at, 'nodes', id], node];
  for (const [path, nested] of nestedIn(graph)) yield* allNodes(nested, [...at, ...path]);
}
