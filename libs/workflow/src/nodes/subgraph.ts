import { spawnRefusal } from '@pawl/capability';
import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { grantFor, stepsLeft } from '../budget.ts';
import { nestedGraph, writing } from '../graph/fields.ts';
import type { Visit } from '../visit.ts';
import { fanOut, slotOf, tendFan } from './fan.ts';
import { nodeKind } from './kind.ts';

const schema = z.strictObject({
  kind: z.literal('subgraph'),
  graph: nestedGraph,
  async: z.boolean().optional(),
  ...writing,
});

/** Runs a graph on an empty board: in place, or as a child run that a `join` collects. */
export const subgraph = nodeKind({
  schema,
  labels: ['ok', 'error'],
  graphs: ({ graph }) => [[['graph'], graph]],
  enter: (visit) => (visit.node.async ? spawn(visit) : fanOut(visit)),

  poll(visit) {
    const over = tendFan(visit, {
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

function spawn(visit: Visit<z.output<typeof schema>>): void {
  const { stride, node } = visit;
  const { spawns, spawnTimes, setup } = stride.state;
  const { at } = stride.now;
  const refusal = spawnRefusal(spawns.filter(({ returned }) => !returned).length, spawnTimes, at);
  if (refusal) {
    visit.fail(refusal);
    return;
  }

  const maxSteps = setup.maxSteps && Math.max(stepsLeft(stride), 1);
  const handle = stride.request('child.started', {
    type: 'workflow:run',
    input: { workflow: node.graph as unknown as JsonObject, maxSteps },
    grant: { ...grantFor(stride, { beside: 1 }), vouched: true },
  });
  stride.record({ type: 'workflow.spawned', data: { handle, at } });
  visit.succeed({ handle });
}
