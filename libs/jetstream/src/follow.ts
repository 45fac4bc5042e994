import { AckPolicy, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Committed, Journal } from '@pawl/broker';
import type { Session } from './connection.ts';
import { JOURNAL, journalSubject } from './streams.ts';
import { nextMessage } from './walk.ts';

/** Only the stream's leader says whether more is left: a consumer may sit on a replica that lags. */
export async function follow(session: Session, after: number, limit: number): ReturnType<Journal['follow']> {
  const { manager } = session;
  if (!(await nextMessage(manager, JOURNAL, after))) return { entries: [], cursor: after, done: true };

  const { state } = await manager.streams.info(JOURNAL);
  const entries = await scan(session, after, limit);
  const cursor = entries.at(-1)?.sequence ?? after;
  const done = cursor >= state.last_seq || !(await nextMessage(manager, JOURNAL, cursor));
  return { entries, cursor, done };
}

async function scan({ js, manager }: Session, after: number, limit: number): Promise<Committed[]> {
  const info = await manager.consumers.add(JOURNAL, {
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: after + 1,
    ack_policy: AckPolicy.None,
    inactive_threshold: nanos(30_000),
    mem_storage: true,
    num_replicas: 1,
  });
  const entries: Committed[] = [];
  if (info.num_pending > 0) {
    const batch = { max_messages: Math.min(limit, info.num_pending), expires: 1000 };
    for await (const message of await js.consumers.getConsumerFromInfo(info).fetch(batch)) {
      const { subject, seq, data } = message;
      entries.push({ log: subject.slice(journalSubject('').length), sequence: seq, entry: data });
      // Some of the entries that were counted may have been erased since.
      if (message.info.pending === 0) break;
    }
  }
  await manager.consumers.delete(JOURNAL, info.name);
  return entries;
}
