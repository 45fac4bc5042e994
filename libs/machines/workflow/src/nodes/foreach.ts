import { PawlError } from '@pawl/kernel';
import { z } from 'zod';
import { isReference } from '../board/template.ts';
import { typeOf } from '../board/type-of.ts';
import { nestedGraph, onError, template, writing } from '../graph/fields.ts';
import { MOST } from '../graph/graph.ts';
import { fanOf, fanOut, slotOf, advanceFan } from './fan.ts';
import { nodeKind } from './kind.ts';

/** Runs one graph for each item of an array, and collects the results in the items' order. */
export const foreach = nodeKind({
  schema: z.strictObject({
    kind: z.literal('foreach'),
    items: template.refine(
      (items) => isReference(items) || (Array.isArray(items) && items.length <= MOST.items),
      `must be a reference, or an array of at most ${MOST.items} items.`,
    ),
    body: nestedGraph,
    parallel: z.int().min(1).max(MOST.lanes).optional(),
    on_error: onError,
    ...writing,
  }),
  labels: ['ok', 'error'],
  graphs: ({ body }) => [[['body'], body]],

  enter(visit) {
    const items = visit.resolve(visit.node.items, 'The items');
    if (!Array.isArray(items))
      throw new PawlError('INVALID_ITEMS', `The items are ${typeOf(items)}, not an array.`);
    if (items.length > MOST.items) {
      throw new PawlError(
        'INVALID_ITEMS',
        `There are ${items.length} items, and a foreach takes ${MOST.items}.`,
      );
    }
    fanOut(visit, items);
  },

  poll(visit) {
    const failFast = visit.node.on_error !== 'continue';
    const over = advanceFan(visit, {
      total: fanOf(visit).items?.length ?? 0,
      width: visit.node.parallel ?? 1,
      failFast,
      frameAt: (index) => ({ name: index, path: ['body'], seeds: { index } }),
    });
    if (!over) return;
    const results = over.returns.map((each, index) => slotOf(each, { index }));
    if (over.error && failFast) visit.fail(over.error, results);
    else visit.succeed(results);
  },
});
