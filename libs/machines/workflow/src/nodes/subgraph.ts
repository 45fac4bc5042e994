import { spawnRefusal } from '@pawl/calls';
import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { claimantsOf, grantFor, stepsLeft } from '../budget.ts';
import { nestedGraph, writing } from '../graph/fields.ts';
import { MOST } from '../graph/graph.ts';
import { mostSteps } from '../graph/most-steps.ts';
import { exitsOf, reachable } from '../graph/walk.ts';
import { graphOf } from '../state.ts';
import type { Visit } from '../visit.ts';
import { startChild } from './child.ts';
import { fanOut, slotOf, advanceFan } from './fan.ts';
import { nodeKind } from './kind.ts';

const schema = z.strictObject({
  kind: z.literal('subgraph'),
  graph: nestedGraph,
  async: z.boolean().optional(),
  ...writing,
});
type Subgraph = z.output<typeof schema>;

/** Runs a graph on an empty board: in place, or as a child run that a `join` collects. */
export const subgraph = nodeKind({
  schema,
  labels: ['ok', 'error'],
  graphs: ({ graph }) => [[['graph'], graph]],
  enter: (visit) => (visit.node.async ? spawn(visit) : fanOut(visit)),

  poll(visit) {
    const over = advanceFan(visit, {
      total: 1,
      width: 1,
      failFast: true,
      frameAt: () => ({ name: 0, path: ['graph'] }),
    });
    const [returned] = over?.returns ?? [];
    if (!returned) return;
    if (returned.error) visit.fail(returned.error, slotOf(returned, {}));
    else visit.succeed(returned.result);
  },
});

function spawn(visit: Visit<Subgraph>): void {
  const { builder, node } = visit;
  const { spawns, spawnTimes } = builder.state;
  const { at } = builder.now;
  const refusal = spawnRefusal(spawns.filter(({ returned }) => !returned).length, spawnTimes, at);
  if (refusal) {
    visit.fail(refusal);
    return;
  }

  const input = { workflow: node.graph as unknown as JsonObject };
  const grant = { ...grantFor(builder, { beside: 1 }), vouched: true } as const;
  const handle = startChild(visit, { type: 'workflow:run', input, grant }, shareOfSteps(visit));
  builder.record({ type: 'workflow.spawned', data: { handle, at } });
  visit.succeed({ handle });
}

/** A graph whose length is known gets all that it can use. Any other shares evenly with those that may follow it. */
function shareOfSteps({ builder, frame, node }: Visit<Subgraph>): number {
  const most = mostSteps(node.graph);
  const graph = graphOf(builder.state, frame);
  if (most < Infinity || !graph) return most;
  const ahead = new Set(exitsOf(node).flatMap(([, to]) => [...reachable(graph, to)]));
  const later = [...ahead].filter((id) => (graph.nodes[id] as Partial<Subgraph>).async).length;
  const repeats = ahead.has(frame.cursor) || frame.parent !== undefined;
  return (
    stepsLeft(builder) / (claimantsOf(builder.state) + 1 + (repeats ? Math.max(later, MOST.lanes) : later))
  );
}
