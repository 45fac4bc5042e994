import { JetStreamApiCodes, jetstreamManager, type JetStreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { messageOf, PawlError } from '@pawl/kernel';
import { ServerClock, Unavailable } from '@pawl/ports';
import { oldestEntryAt } from './backlogs.ts';
import { checkServer } from './connection.ts';
import { findConsumer } from './consumers.ts';
import { isUpgraded } from './ensure-streams.ts';
import { hasCode } from './errors.ts';
import { RELAY } from './journal-consumers.ts';
import type { JetStreamOptions } from './open.ts';
import { connectionOptions } from './options.ts';
import { readServerTime } from './server-time.ts';
import { JOURNAL, wantedStreams } from './streams.ts';

/** What NATS says of itself, and of Pawl's streams. */
export interface NatsSurvey {
  /** The server that answered, which in a cluster is any one. */
  readonly server: { readonly name: string; readonly version: string };
  /** Those that exist. */
  readonly streams: readonly StreamSurvey[];
  /** Absent until a service has made the journal. */
  readonly journal?: JournalSurvey;
}

interface JournalSurvey {
  /** False while it is as release 0.1.0 left it. */
  readonly isUpgraded: boolean;
  /** How far this machine's clock is at least ahead of that of the journal's leader. Negative if it is behind. */
  readonly skewMs: number;
  /** The entries that the relay has yet to hand on. Absent if its consumer is missing. */
  readonly relay?: { readonly entries: number; readonly oldestAgeMs: number };
}

interface StreamSurvey {
  readonly name: string;
  readonly replicas: number;
  /** The names of the servers that hold it. */
  readonly servers: readonly string[];
  /** Those of them that are offline. */
  readonly offline: readonly string[];
}

/** Looks, and changes nothing. Throws `INVALID_CONFIG` where a service would, and otherwise `Unavailable`. */
export async function surveyNats(
  options: Pick<JetStreamOptions, 'url' | 'credsFile' | 'tls' | 'replicas'>,
): Promise<NatsSurvey> {
  try {
    const nats = await connect({
      ...(await connectionOptions(options.url, options)),
      reconnect: false,
    });
    try {
      checkServer(nats, options.replicas);
      const server = { name: nats.info?.server_name ?? '', version: nats.info?.version ?? '' };
      const manager = await jetstreamManager(nats);
      const streams = await Promise.all(
        wantedStreams().map(({ name }) => surveyStream(manager, name, server.name)),
      );
      const hasJournal = streams.flat().some(({ name }) => name === JOURNAL);
      return {
        server,
        streams: streams.flat(),
        journal: hasJournal ? await surveyJournal(manager) : undefined,
      };
    } finally {
      await nats.close();
    }
  } catch (error) {
    if (error instanceof PawlError) throw error;
    throw new Unavailable(
      `Cannot use NATS (${messageOf(error)}). Check PAWL_NATS_URL and PAWL_NATS_CREDS, and that the server runs with JetStream.`,
    );
  }
}

async function surveyJournal(manager: JetStreamManager): Promise<JournalSurvey> {
  const clock = new ServerClock();
  await clock.synchronize(() => readServerTime(manager));
  const journal = { isUpgraded: isUpgraded(await manager.streams.info(JOURNAL)), skewMs: -clock.offsetMs };
  const relay = await findConsumer(manager, JOURNAL, RELAY);
  if (!relay) return journal;
  const entries = relay.num_pending + relay.num_ack_pending;
  const oldestAt = entries > 0 ? await oldestEntryAt(manager, relay) : undefined;
  return { ...journal, relay: { entries, oldestAgeMs: oldestAt === undefined ? 0 : clock.now() - oldestAt } };
}

async function surveyStream(
  manager: JetStreamManager,
  name: string,
  server: string,
): Promise<StreamSurvey[]> {
  try {
    const { config, cluster } = await manager.streams.info(name);
    const followers = cluster?.replicas ?? [];
    const servers = [cluster?.leader ?? server, ...followers.map((peer) => peer.name)];
    const offline = followers.filter((peer) => peer.offline).map((peer) => peer.name);
    return [{ name, replicas: config.num_replicas, servers: [...new Set(servers)], offline }];
  } catch (error) {
    if (hasCode(error, JetStreamApiCodes.StreamNotFound)) return [];
    throw error;
  }
}
