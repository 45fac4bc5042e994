import { renderGroups } from '@pawl/calls';
import { own, type Decision, type Json } from '@pawl/kernel';
import { z } from 'zod';
import { group, milliseconds, template, uri, writing } from '../graph/fields.ts';
import { wakeCondition } from '../graph/predicate.ts';
import type { Visit } from '../visit.ts';
import { nodeKind } from './kind.ts';
import { listen, takeMail, unlisten } from './mail.ts';

/** Asks a person. The first of a reply to its task, an update of `reply_uri` and the timeout wins. */
export const human = nodeKind({
  schema: z.strictObject({
    kind: z.literal('human'),
    payload: template.optional(),
    approvers: z.array(group).max(100).optional(),
    reply_uri: uri.optional(),
    condition: wakeCondition.optional(),
    timeout_ms: milliseconds,
    ...writing,
  }),
  labels: ['replied', 'timeout', 'error'],
  predicates: ({ condition }) => (condition ? [condition] : []),
  needs: ({ reply_uri }) => ({ uri: reply_uri }),

  enter(visit) {
    const {
      builder,
      node: { payload = null, approvers = [], reply_uri, timeout_ms },
    } = visit;
    const question = { kind: 'input', schema: {}, payload: visit.resolve(payload, 'The payload') } as const;
    const groups = approvers.length > 0 ? renderGroups(approvers, builder.now.run.context) : ['approvers'];
    if (reply_uri !== undefined) {
      listen(visit, reply_uri);
      if (approvers.length > 0 && own(builder.state.setup.owners, reply_uri) !== undefined)
        builder.warn(
          `An update of ${reply_uri} has no sender, so it cannot answer a question that has approvers.`,
        );
    }
    visit.wait({
      on: 'world',
      effects: [builder.request('task.opened', { groups, expiresAt: builder.now.at + timeout_ms, question })],
    });
  },

  poll(visit) {
    const reply = takeMail(visit, visit.node.condition);
    if (reply !== undefined) answered(visit, reply);
  },

  resume: (visit, { outcome }) =>
    answered(visit, outcome.ok ? ((outcome.value as Decision).value ?? null) : undefined),
});

/** It stops listening, so that no late reply answers the next question. */
function answered(visit: Visit, reply: Json | undefined): void {
  unlisten(visit);
  visit.woke = true;
  if (reply === undefined) visit.leave('timeout');
  else visit.succeed(reply, 'replied');
}
