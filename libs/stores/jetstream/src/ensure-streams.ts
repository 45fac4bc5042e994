import {
  JetStreamApiCodes,
  type JetStreamManager,
  type StreamConfig,
  type StreamInfo,
} from '@nats-io/jetstream';
import { PawlError } from '@pawl/kernel';
import { PUBLISHED } from './addresses.ts';
import { hasCode } from './errors.ts';
import { UNSETTLED_SINCE, UPGRADED_AT, writeState } from './state.ts';
import { INTAKE, JOURNAL, QUEUE_FAMILIES, streamOf, wantedStreams, type Wanted } from './streams.ts';

/**
 * Creates the streams that are missing, and brings the others up to date. Gives each of them by its name.
 * It may throw when another service does the same at that moment; the next attempt then finds its work.
 */
export async function ensureStreams(
  manager: JetStreamManager,
  replicas: number,
  { mayUpgrade = true } = {},
): Promise<Map<string, StreamInfo>> {
  if (!mayUpgrade) await assertUpgraded(manager);
  const streams = new Map<string, StreamInfo>();
  for (const wanted of wantedStreams())
    streams.set(wanted.name, await ensureStream(manager, wanted, replicas));
  return streams;
}

/** Tells this journal from any other that an index may have been built from. */
export function journalIdOf(journal: StreamInfo | undefined): string {
  return journal?.config.description ?? JOURNAL;
}

/** False for a journal that is as release 0.1.0 left it. */
export function isUpgraded({ config }: StreamInfo): boolean {
  return config.subjects.includes(PUBLISHED.src);
}

async function assertUpgraded(manager: JetStreamManager): Promise<void> {
  const journal = await findStream(manager, JOURNAL);
  if (!journal || isUpgraded(journal)) return;
  throw new PawlError(
    'INVALID_CONFIG',
    'This mesh is that of release 0.1.0, whose services an upgrade would shut out. Use the command of that release, or upgrade the services first, as CHANGELOG.md describes.',
  );
}

async function findStream({ streams }: JetStreamManager, name: string): Promise<StreamInfo | undefined> {
  try {
    return await streams.info(name);
  } catch (error) {
    if (hasCode(error, JetStreamApiCodes.StreamNotFound)) return undefined;
    throw error;
  }
}

async function ensureStream(
  manager: JetStreamManager,
  { required = {}, ...wanted }: Wanted,
  replicas: number,
): Promise<StreamInfo> {
  let info = await findStream(manager, wanted.name);
  if (!info) return manager.streams.add({ ...wanted, ...required, num_replicas: replicas });
  if (wanted.name === JOURNAL && !isUpgraded(info)) info = await upgradeJournal(manager, info);

  const subjects = [...new Set([...info.config.subjects, ...wanted.subjects])];
  const isCurrent = subjects.length === info.config.subjects.length && hasSettings(info.config, required);
  return isCurrent ? info : manager.streams.update(wanted.name, { subjects, ...required });
}

/** Shuts release 0.1.0 out of its journal. No message is rewritten, so this can be cut short and done again. */
async function upgradeJournal(manager: JetStreamManager, journal: StreamInfo): Promise<StreamInfo> {
  const session = { manager, js: manager.jetstream(), journalId: journalIdOf(journal) };
  await writeState(session, UPGRADED_AT, journal.state.last_seq);
  // From the next step on, new workers acknowledge the jobs that show which entries may not have been dispatched.
  await writeState(session, UNSETTLED_SINCE, await oldestJobAt(manager, Date.parse(journal.ts ?? '')));
  return manager.streams.update(JOURNAL, { subjects: [PUBLISHED.src], subject_transform: PUBLISHED });
}

async function oldestJobAt(manager: JetStreamManager, now: number): Promise<number> {
  const names = [...QUEUE_FAMILIES.map(streamOf), INTAKE];
  const queues = await Promise.all(names.map((name) => findStream(manager, name)));
  return Math.min(
    now,
    ...queues.flatMap((queue) => (queue?.state.messages ? Date.parse(queue.state.first_ts) : [])),
  );
}

/** The server leaves out a setting that is 0. A list of sources is not compared, since the window shows its effect. */
function hasSettings(config: StreamConfig, settings: Partial<StreamConfig>): boolean {
  const actual = new Map<string, unknown>(Object.entries(config));
  return Object.entries(settings).every(
    ([key, value]) => Array.isArray(value) || (actual.get(key) ?? 0) === value,
  );
}
