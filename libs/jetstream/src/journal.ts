import { AckPolicy, DeliverPolicy, JetStreamApiCodes, type StoredMsg } from '@nats-io/jetstream';
import { headers, nanos } from '@nats-io/transport-node';
import type { Dispatch, Head, Journal } from '@pawl/broker';
import type { Connection, Session } from './connection.ts';
import { dispatch } from './dispatch.ts';
import { hasCode } from './errors.ts';
import { JOURNAL, journalSubject } from './streams.ts';

/** The stream sequence of the log's entry before this one. */
const PREVIOUS = 'Pawl-Previous';
/** A replicated stream's answer to an append whose message id is still being agreed on. */
const DUPLICATE_IN_PROCESS = 10158;
const LOST_RACE = [
  JetStreamApiCodes.StreamWrongLastSequence,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
  DUPLICATE_IN_PROCESS,
];

/** One stream, with a subject for each log. Reads go to the stream's leader, since a replica may lag. */
export class JetStreamJournal implements Journal {
  constructor(private readonly connection: Connection) {}

  /** Walks back from the last entry, so a reader that is nearly current pays only for what it lacks. */
  read(log: string, after: Head): Promise<{ entries: Uint8Array[]; head: Head }> {
    return this.connection.use(async ({ manager: { streams } }) => {
      const last = await streams.getMessage(JOURNAL, { last_by_subj: journalSubject(log) });
      if (!last || last.seq <= after.sequence) return { entries: [], head: after };

      const entries = [last.data];
      for (let seq = previousOf(last); seq > after.sequence;) {
        const entry = await streams.getMessage(JOURNAL, { seq });
        if (!entry) throw new Error(`The journal of ${log} lacks its entry at stream sequence ${seq}.`);
        entries.push(entry.data);
        seq = previousOf(entry);
      }
      return {
        entries: entries.reverse(),
        head: { position: after.position + entries.length, sequence: last.seq },
      };
    });
  }

  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined> {
    return this.connection.use(async (session) => {
      const head = await append(session, log, after, entry);
      if (head) await dispatch(session, dispatches);
      return head;
    });
  }

  follow(cursor: number, limit: number): ReturnType<Journal['follow']> {
    return this.connection.use(async (session) => {
      const { state } = await session.manager.streams.info(JOURNAL);
      return state.last_seq > cursor ? scan(session, cursor, limit) : { entries: [], cursor, done: true };
    });
  }
}

/** The message id backs up the expected sequence. A duplicate may be another writer's entry, so it is a lost race. */
async function append(
  { js }: Session,
  log: string,
  after: Head,
  entry: Uint8Array,
): Promise<Head | undefined> {
  const position = after.position + 1;
  const link = headers();
  link.set(PREVIOUS, String(after.sequence));
  try {
    const { duplicate, seq } = await js.publish(journalSubject(log), entry, {
      headers: link,
      msgID: `${log}.${position}`,
      expect: { lastSubjectSequence: after.sequence },
    });
    return duplicate ? undefined : { position, sequence: seq };
  } catch (error) {
    if (hasCode(error, ...LOST_RACE)) return undefined;
    throw error;
  }
}

function previousOf(entry: StoredMsg): number {
  return Number(entry.header.get(PREVIOUS));
}

async function scan({ js, manager }: Session, after: number, limit: number): ReturnType<Journal['follow']> {
  const info = await manager.consumers.add(JOURNAL, {
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: after + 1,
    ack_policy: AckPolicy.None,
    inactive_threshold: nanos(30_000),
    mem_storage: true,
    num_replicas: 1,
  });
  const entries: Uint8Array[] = [];
  let cursor = after;
  if (info.num_pending > 0) {
    const batch = { max_messages: Math.min(limit, info.num_pending), expires: 5000 };
    for await (const { data, seq } of await js.consumers.getConsumerFromInfo(info).fetch(batch)) {
      entries.push(data);
      cursor = seq;
    }
  }
  await manager.consumers.delete(JOURNAL, info.name);
  return { entries, cursor, done: entries.length === info.num_pending };
}
