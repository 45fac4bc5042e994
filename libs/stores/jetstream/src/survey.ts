import type { JetStreamManager, StreamInfo } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { messageOf, PawlError } from '@pawl/kernel';
import { ServerClock, Unavailable, type Capacity } from '@pawl/ports';
import { oldestEntryAt } from './backlogs.ts';
import { managerOf } from './connection.ts';
import { findConsumer } from './consumers.ts';
import { isUpgraded, journalIdOf } from './ensure-streams.ts';
import { describeOverlap, findStreams } from './find-streams.ts';
import { findDiskFault, testWrite } from './health.ts';
import { RELAY } from './journal-consumers.ts';
import { mustHoldWrites, readLimits } from './limits.ts';
import { lossySettingsOf, type LossySetting } from './lossy-settings.ts';
import type { JetStreamOptions } from './open.ts';
import { connectionOptions } from './options.ts';
import { readServerTime } from './server-time.ts';
import { JOURNAL, ROSTER, wantedStreams } from './streams.ts';

/** What NATS says of itself, and of Pawl's streams. */
export interface NatsSurvey {
  /** The server that answered, which in a cluster is any one. */
  readonly server: { readonly name: string; readonly version: string; readonly isInCluster: boolean };
  /** Those that exist. */
  readonly streams: readonly StreamSurvey[];
  /** Absent until a service has made the journal. */
  readonly journal?: JournalSurvey;
  readonly capacity: Capacity;
  /** Why a write gets no answer, if it gets none. */
  readonly writeFault?: string;
  readonly lossySettings: readonly LossySetting[];
  /** Says which other stream has the subjects of one that is missing. */
  readonly overlap?: string;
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

/** Looks, and writes only an empty test message. Throws `INVALID_CONFIG` where a service would, and otherwise `Unavailable`. */
export async function surveyNats(
  options: Pick<JetStreamOptions, 'url' | 'credsFile' | 'tls' | 'replicas' | 'maxBytes' | 'domain'>,
): Promise<NatsSurvey> {
  try {
    const nats = await connect({
      ...(await connectionOptions(options.url, options)),
      reconnect: false,
    });
    try {
      const manager = await managerOf(nats, options);
      const { server_name: name = '', version = '', cluster } = nats.info ?? {};
      const streams = await findStreams(manager);
      const all = [...streams.values()];
      const session = { manager, js: manager.jetstream(), journalId: journalIdOf(streams.get(JOURNAL)) };
      const { writeFault, refusesWrites } = await surveyWrites(manager, streams);
      const limits = await readLimits(session, streams, options.maxBytes);
      return {
        server: { name, version, isInCluster: cluster !== undefined },
        streams: all.map((stream) => surveyStream(stream, name)),
        journal: streams.has(JOURNAL) ? await surveyJournal(manager) : undefined,
        capacity: { limits, refusesWrites: refusesWrites || mustHoldWrites(limits, all) },
        writeFault,
        lossySettings: lossySettingsOf(all.map(({ config }) => config)),
        overlap: await surveyOverlap(manager, streams),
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

async function surveyWrites(
  manager: JetStreamManager,
  streams: ReadonlyMap<string, StreamInfo>,
): Promise<{ writeFault?: string; refusesWrites: boolean }> {
  const writeFault = await findDiskFault(manager, streams.values());
  if (writeFault ?? !(streams.has(JOURNAL) && streams.has(ROSTER)))
    return { writeFault, refusesWrites: false };
  try {
    return { refusesWrites: (await testWrite({ manager, js: manager.jetstream() })) === 'full' };
  } catch (error) {
    return { writeFault: `a test write failed (${messageOf(error)})`, refusesWrites: false };
  }
}

async function surveyOverlap(
  manager: JetStreamManager,
  streams: ReadonlyMap<string, StreamInfo>,
): Promise<string | undefined> {
  const missing = wantedStreams().filter(({ name }) => !streams.has(name));
  // Only a reducer's user may list streams.
  const overlaps = await Promise.all(
    missing.map((wanted) => describeOverlap(manager, wanted).catch(() => undefined)),
  );
  return overlaps.find((overlap) => overlap !== undefined);
}

function surveyStream({ config, cluster }: StreamInfo, server: string): StreamSurvey {
  const followers = cluster?.replicas ?? [];
  const servers = [cluster?.leader ?? server, ...followers.map((peer) => peer.name)];
  const offline = followers.filter((peer) => peer.offline).map((peer) => peer.name);
  return { name: config.name, replicas: config.num_replicas, servers: [...new Set(servers)], offline };
}
