import { messageOf } from '@pawl/kernel';
import type { Broker, Clock, Log, TlsFiles } from '@pawl/ports';
import type { Callers } from '@pawl/protocol';
import { JetStreamBlobs } from './blobs.ts';
import { JetStreamCallers } from './callers.ts';
import { Connection, type JetStreamSettings } from './connection.ts';
import { JetStreamDeadLetters } from './dead-letters.ts';
import { dispatch } from './dispatch.ts';
import { findStreams } from './find-streams.ts';
import { JournalConsumers } from './journal-consumers.ts';
import { JetStreamJournal } from './journal.ts';
import { readLimits } from './limits.ts';
import { lossySettingsOf } from './lossy-settings.ts';
import { connectionOptions } from './options.ts';
import { JetStreamQueues } from './queues.ts';
import { JetStreamRelay } from './relay.ts';
import { JetStreamRoster } from './roster.ts';
import { isStray } from './strays.ts';
import { signalSubject } from './streams.ts';
import { watchTimers } from './timers.ts';
import { StreamUpkeep } from './upkeep.ts';

export interface JetStreamOptions extends JetStreamSettings {
  readonly url: string;
  readonly credsFile?: string;
  readonly tls?: TlsFiles;
  readonly leaseSeconds: number;
  readonly log: Log;
  /** False for a command, which refuses a journal of release 0.1.0: only a service should shut that release out. */
  readonly mayUpgrade?: boolean;
}

export interface JetStream {
  readonly broker: Broker;
  readonly callers: Callers;
  readonly clock: Clock;
  readonly journalId: () => Promise<string>;
}

/** Resolves without waiting for the server: `broker.opened` does that. */
export async function openJetStream({
  url,
  credsFile,
  tls,
  leaseSeconds,
  log,
  mayUpgrade,
  ...settings
}: JetStreamOptions): Promise<JetStream> {
  const connection = new Connection(
    await connectionOptions(url, { credsFile, tls }),
    settings,
    log,
    mayUpgrade,
  );
  // A refusal may come before anyone awaits `opened`. It still reaches whoever does.
  connection.opened.catch(() => undefined);
  const blobs = new JetStreamBlobs(connection);

  const consumers = new JournalConsumers(leaseSeconds);
  const broker: Broker = {
    journal: new JetStreamJournal(connection, consumers, blobs),
    relay: new JetStreamRelay(connection, consumers, blobs, {
      leaseSeconds,
      upkeep: new StreamUpkeep(settings),
    }),
    queues: new JetStreamQueues(connection, leaseSeconds),
    blobs,
    deadLetters: new JetStreamDeadLetters(connection, blobs),
    roster: new JetStreamRoster(connection, log),
    dispatch: (dispatches) => connection.use((session) => dispatch(session, dispatches)),
    watchTimers: (signal) => watchTimers(connection, signal),
    listen: (topic, listener) => listen(connection, topic, listener, log),
    capacity: () =>
      connection.use(async (session) => ({
        limits: await readLimits(session, await findStreams(session.manager), settings.maxBytes),
        refusesWrites: connection.health.refusesWrites,
      })),
    lossySettings: () =>
      connection.use(async ({ manager }) => {
        const streams = [...(await findStreams(manager)).values()];
        return lossySettingsOf(streams.map(({ config }) => config)).map(({ problem }) => problem);
      }),
    opened: connection.opened,
    isReady: () => connection.isReady() && connection.health.isAnswering,
    close: () => connection.close(),
  };
  return {
    broker,
    callers: new JetStreamCallers(connection, blobs, leaseSeconds),
    clock: connection.clock,
    journalId: () => connection.use(({ journalId }) => Promise.resolve(journalId)),
  };
}

function listen(
  connection: Connection,
  topic: string,
  listener: (body: Uint8Array) => void,
  log: Log,
): () => void {
  const subscription = connection.established().nats.subscribe(signalSubject(topic), {
    callback(refusal, message) {
      // A throw from here would stop the client's reader, and so every subscription.
      try {
        if (refusal) throw refusal;
        if (!isStray(message)) listener(message.data);
      } catch (error) {
        log.warn({ topic, error: messageOf(error) }, 'A signal was dropped.');
      }
    },
  });
  return () => subscription.unsubscribe();
}
