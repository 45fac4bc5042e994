import { AckPolicy, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Committed, Journal } from '@pawl/ports';
import { parseSubject } from './addresses.ts';
import { isLink, splitPayload } from './chain.ts';
import type { Session } from './connection.ts';
import { JOURNAL } from './streams.ts';
import { nextMessage } from './walk.ts';

/** Only the stream's leader says whether more is left: a consumer may sit on a replica that lags. */
export async function follow(session: Session, after: number, limit: number): ReturnType<Journal['follow']> {
  const { manager } = session;
  for (let from = after; await nextMessage(manager, JOURNAL, from);) {
    const { state } = await manager.streams.info(JOURNAL);
    const { entries, reached } = await scan(session, from, limit);
    const done = reached >= state.last_seq || !(await nextMessage(manager, JOURNAL, reached));
    // A cursor is always an entry's sequence, so a batch of nothing but strays cannot be given.
    if (entries.length > 0 || done || reached === from)
      return { entries, cursor: entries.at(-1)?.sequence ?? after, done };
    from = reached;
  }
  return { entries: [], cursor: after, done: true };
}

async function scan(
  { js, manager }: Session,
  after: number,
  limit: number,
): Promise<{ entries: Committed[]; reached: number }> {
  const info = await manager.consumers.add(JOURNAL, {
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: after + 1,
    ack_policy: AckPolicy.None,
    inactive_threshold: nanos(30_000),
    mem_storage: true,
    num_replicas: 1,
  });
  const entries: Committed[] = [];
  let reached = after;
  if (info.num_pending > 0) {
    const batch = { max_messages: Math.min(limit, info.num_pending), expires: 1000 };
    for await (const message of await js.consumers.getConsumerFromInfo(info).fetch(batch)) {
      const { subject, seq, data } = message;
      reached = seq;
      if (isLink(message.headers))
        entries.push({
          log: parseSubject(subject).log,
          sequence: seq,
          entry: splitPayload(data, message.headers).entry,
        });
      // Some of the entries that were counted may have been erased since.
      if (message.info.pending === 0) break;
    }
  }
  await manager.consumers.delete(JOURNAL, info.name);
  return { entries, reached };
}
