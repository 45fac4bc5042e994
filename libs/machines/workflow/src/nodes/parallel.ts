import { z } from 'zod';
import { named, nestedGraph, onError, writing } from '../graph/fields.ts';
import { MOST } from '../graph/graph.ts';
import { fanOut, slotOf, advanceFan } from './fan.ts';
import { nodeKind } from './kind.ts';

/** Runs named graphs at once, and collects their results under their names. */
export const parallel = nodeKind({
  schema: z.strictObject({
    kind: z.literal('parallel'),
    branches: named(nestedGraph).refine(
      (branches) => Object.keys(branches).length >= 1 && Object.keys(branches).length <= MOST.branches,
      `must have 1 to ${MOST.branches} branches.`,
    ),
    on_error: onError,
    ...writing,
  }),
  labels: ['ok', 'error'],
  graphs: ({ branches }) => Object.entries(branches).map(([name, graph]) => [['branches', name], graph]),
  enter: (visit) => fanOut(visit),

  poll(visit) {
    const names = Object.keys(visit.node.branches);
    const nameAt = (slot: number): string => names[slot] ?? '';
    const failFast = visit.node.on_error !== 'continue';
    const over = advanceFan(visit, {
      total: names.length,
      width: MOST.lanes,
      failFast,
      frameAt: (slot) => ({
        name: nameAt(slot),
        path: ['branches', nameAt(slot)],
        seeds: { branch: nameAt(slot) },
      }),
    });
    if (!over) return;
    const { returns, error } = over;
    const results = Object.fromEntries(
      returns.map((each, slot) => [nameAt(slot), slotOf(each, { branch: nameAt(slot) })]),
    );
    if (error && (failFast || returns.every((each) => each.error))) visit.fail(error, results);
    else visit.succeed(results);
  },
});
