import type { ConsumerInfo } from '@nats-io/jetstream';
import type { Msg } from '@nats-io/transport-node';
import {
  RELAY_QUEUE,
  sleep,
  systemClock,
  type Blobs,
  type Loss,
  type QueueName,
  type RelayJob,
  type RelayPort,
  type Source,
} from '@pawl/ports';
import { decodeOutbox } from '@pawl/protocol';
import { addressOf, parseSubject } from './addresses.ts';
import { splitPayload } from './chain.ts';
import type { Connection, Session } from './connection.ts';
import { findConsumer } from './consumers.ts';
import { createdTopic, RELAY, type JournalConsumers } from './journal-consumers.ts';
import { LeaderProgress } from './leader-progress.ts';
import { probeHeadCheck } from './probe.ts';
import { ConsumerSource } from './source.ts';
import { readState, UNSETTLED_SINCE, writeState } from './state.ts';
import { JOURNAL, QUEUE_FAMILIES, signalSubject, streamOf, TIMERS } from './streams.ts';
import type { StreamUpkeep } from './upkeep.ts';

/** The streams whose messages can all be made again from the journal. */
const DERIVED = [...QUEUE_FAMILIES.map(streamOf), TIMERS];
/** The ids that those streams had when every run was last known to have its jobs and timers in them. */
const RECOVERED = 'recovered';
/** A pool whose consumer does not exist yet is told when it does. In case it misses that, it also looks this often. */
const LOOK_AGAIN_MS = 2000;

type StreamIds = Readonly<Record<string, string>>;

export class JetStreamRelay implements RelayPort {
  readonly source: Source<RelayJob>;
  private isProbed = false;

  constructor(
    private readonly connection: Connection,
    private readonly consumers: JournalConsumers,
    blobs: Blobs,
    private readonly options: { readonly leaseSeconds: number; readonly upkeep: StreamUpkeep },
  ) {
    this.source = this.sourceOf(RELAY_QUEUE, RELAY, (outbox, deliveries, subject) => ({
      log: parseSubject(subject).log,
      body: new Uint8Array(),
      deliveries,
      dispatches: () => decodeOutbox(blobs, outbox),
    }));
  }

  directSource(queue: QueueName): Source {
    return this.sourceOf(queue, addressOf(queue), (body, deliveries) => ({ body, deliveries }));
  }

  maintain(): Promise<Loss | undefined> {
    return this.connection.use(async (session) => {
      if (!this.isProbed) await probeHeadCheck(session);
      this.isProbed = true;
      const streams = await this.options.upkeep.run(session);
      await this.consumers.maintain(session);
      const ids = Object.fromEntries(
        DERIVED.map((name) => [name, streams.get(name)?.config.description ?? '']),
      );
      const lost = await lostStreams(session, ids);
      if (lost.length === 0) return undefined;
      const isUpgrade = (await readState(session, RECOVERED)) === undefined;
      return {
        since: isUpgrade ? ((await readState(session, UNSETTLED_SINCE)) as number | undefined) : undefined,
        through: streams.get(JOURNAL)?.state.last_seq ?? Infinity,
        // A call's job is gone once its result is queued, so the loss of the results takes calls with it.
        affects: (queue) => lost.includes(streamOf(queue)) || lost.includes(streamOf('reducer.inputs')),
        isRecovered: async () => (await this.connection.use((now) => lostStreams(now, ids))).length === 0,
        markRecovered: () => this.connection.use((now) => writeState(now, RECOVERED, ids)),
      };
    });
  }

  private sourceOf<J extends { body: Uint8Array; deliveries: number }>(
    name: string,
    durable: string,
    jobOf: (outbox: Uint8Array, deliveries: number, subject: string) => J,
  ): Source<J> {
    let leader: LeaderProgress | undefined;
    return new ConsumerSource(this.connection, {
      name,
      stream: JOURNAL,
      durable,
      leaseSeconds: this.options.leaseSeconds,
      prepare: async (session, signal) => {
        const consumer = await awaitConsumer(session, durable, signal);
        leader = consumer?.cluster && new LeaderProgress(this.connection);
        return consumer !== undefined;
      },
      whenReady: async ({ sequence }) => leader?.reach(sequence),
      jobOf({ data, headers, subject }: Msg, { deliveries }) {
        const { outbox } = splitPayload(data, headers);
        return outbox && jobOf(outbox, deliveries, subject);
      },
    });
  }
}

async function lostStreams(session: Session, ids: StreamIds): Promise<string[]> {
  const recovered = (await readState(session, RECOVERED)) as StreamIds | undefined;
  return DERIVED.filter((name) => recovered?.[name] !== ids[name]);
}

/** The consumer, if a reducer has created it. If not, it waits a while for one to do so. */
async function awaitConsumer(
  { nats, manager }: Session,
  name: string,
  signal: AbortSignal,
): Promise<ConsumerInfo | undefined> {
  const waking = new AbortController();
  const wake = (): void => waking.abort();
  const subscription = nats.subscribe(signalSubject(createdTopic(name)), { callback: wake });
  signal.addEventListener('abort', wake);
  try {
    const consumer = await findConsumer(manager, JOURNAL, name);
    if (!consumer && !signal.aborted) await sleep(systemClock, LOOK_AGAIN_MS, waking.signal);
    return consumer;
  } finally {
    signal.removeEventListener('abort', wake);
    subscription.unsubscribe();
  }
}
