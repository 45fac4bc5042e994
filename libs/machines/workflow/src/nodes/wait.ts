import { z } from 'zod';
import { milliseconds, uri, writing } from '../graph/fields.ts';
import { wakeCondition } from '../graph/predicate.ts';
import { nodeKind } from './kind.ts';
import { listen, takeMail } from './mail.ts';

/** Waits for a resource's update or a signal. */
export const wait = nodeKind({
  schema: z.strictObject({
    kind: z.literal('wait'),
    on_uri: uri,
    condition: wakeCondition.optional(),
    timeout_ms: milliseconds,
    ...writing,
  }),
  labels: ['updated', 'timeout', 'error'],
  predicates: ({ condition }) => (condition ? [condition] : []),
  needs: ({ on_uri }) => ({ uri: on_uri }),

  enter(visit) {
    listen(visit, visit.node.on_uri);
    visit.wait({ on: 'world', effects: [visit.builder.timer(visit.node.timeout_ms)] });
  },

  poll(visit) {
    const content = takeMail(visit, visit.node.condition);
    if (content === undefined) return;
    visit.woke = true;
    visit.succeed(content, 'updated');
  },

  resume(visit) {
    visit.woke = true;
    visit.leave('timeout');
  },
});
