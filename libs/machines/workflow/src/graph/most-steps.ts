import { own } from '@pawl/kernel';
import { kindOf } from '../nodes/index.ts';
import type { Graph, Node } from './graph.ts';
import { exitsOf } from './walk.ts';

/** No run of the graph takes more steps than this. It is infinite if that depends on the run's data. */
export function mostSteps({ start, nodes }: Graph): number {
  const known = new Map<string, number>();
  const from = (id: string): number => {
    const node = own(nodes, id);
    if (!node || known.has(id)) return known.get(id) ?? 0;
    // A path that comes back to this node before it has its count is a loop.
    known.set(id, Infinity);
    const steps = mostStepsOf(node) + Math.max(0, ...exitsOf(node).map(([, to]) => from(to)));
    known.set(id, steps);
    return steps;
  };
  return from(start);
}

function mostStepsOf(node: Node): number {
  const kind = kindOf(node);
  if (node.kind === 'foreach' || kind.needs?.(node).tool === 'workflow:run') return Infinity;
  const nested = kind.graphs?.(node) ?? [];
  return nested.reduce((steps, [, graph]) => steps + 1 + mostSteps(graph), 1 + (node.retry?.max ?? 0));
}
