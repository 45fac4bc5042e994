import type { JetStreamManager, StreamConfig, StreamInfo } from '@nats-io/jetstream';
import { messageOf, PawlError } from '@pawl/kernel';
import { PUBLISHED } from './addresses.ts';
import { hasCode, INSUFFICIENT_STORAGE, SUBJECTS_OVERLAP } from './errors.ts';
import { describeOverlap, findStream, findStreams } from './find-streams.ts';
import { lossySettingsOf } from './lossy-settings.ts';
import { UNSETTLED_SINCE, UPGRADED_AT, writeState } from './state.ts';
import { allowanceOf, sizeOf } from './stream-sizes.ts';
import { INTAKE, JOURNAL, QUEUE_FAMILIES, streamOf, wantedStreams, type Wanted } from './streams.ts';

export interface StreamSettings {
  /** Without it, new streams get as many as the journal has. The first get three in a cluster, and otherwise one. */
  readonly replicas?: number;
  /** The size of all streams together, for one replica. */
  readonly maxBytes?: number;
}

/** The fewest replicas that keep a majority when one server is lost. */
const CLUSTER_REPLICAS = 3;

const NO_PLACEMENT = 10005;
const TOO_MANY_STREAMS = 10027;
const NOT_CLUSTERED = 10074;
const NO_SUCH_TIER = 10120;

/**
 * Throws `INVALID_CONFIG` for streams that a starting process must leave as they are. This comes before any change,
 * so release 0.1.0 is not shut out by a process that then refuses to work.
 */
export async function checkStreams(manager: JetStreamManager, { mayUpgrade = true } = {}): Promise<void> {
  const streams = await findStreams(manager);
  const lossy = lossySettingsOf([...streams.values()].map(({ config }) => config));
  if (lossy.length > 0) throw invalid(lossy.map(({ problem, fix }) => `${problem} ${fix}`).join('\n'));
  const journal = streams.get(JOURNAL);
  if (mayUpgrade || !journal || isUpgraded(journal)) return;
  throw invalid(
    'This mesh is that of release 0.1.0, whose services an upgrade would shut out. Use the command of that release, or upgrade the services first, as CHANGELOG.md describes.',
  );
}

/**
 * Creates the streams that are missing, and brings the others up to date. Gives each of them by its name.
 * If another service makes a stream at the same moment, that one is taken.
 */
export async function ensureStreams(
  manager: JetStreamManager,
  settings: StreamSettings,
): Promise<Map<string, StreamInfo>> {
  const [streams, account] = await Promise.all([findStreams(manager), manager.getAccountInfo()]);
  for (const wanted of wantedStreams()) {
    const existing = streams.get(wanted.name);
    const sizeFor = (replicas: number): number | undefined =>
      sizeOf(wanted.name, settings.maxBytes, allowanceOf(account, replicas));
    const create = (replicas: number): Promise<StreamInfo> =>
      createStream(manager, wanted, replicas, sizeFor(replicas));
    // The journal is the first of the map, where it exists.
    const replicas = settings.replicas ?? [...streams.values()][0]?.config.num_replicas;
    try {
      if (existing) {
        const size = settings.maxBytes === undefined ? undefined : sizeFor(existing.config.num_replicas);
        streams.set(wanted.name, await updateStream(manager, wanted, existing, size));
      } else streams.set(wanted.name, await (replicas ? create(replicas) : createFirst(create)));
    } catch (error) {
      // A service that came first has made the stream, and its room and subjects are what stood in the way.
      if (!existing && (await findStream(manager, wanted.name))) return ensureStreams(manager, settings);
      throw await explain(manager, wanted, error);
    }
  }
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

/** Only JetStream can say whether it is a cluster: the server of this connection may be a leaf node in front of it. */
async function createFirst(create: (replicas: number) => Promise<StreamInfo>): Promise<StreamInfo> {
  try {
    return await create(CLUSTER_REPLICAS);
  } catch (error) {
    if (hasCode(error, NOT_CLUSTERED, NO_SUCH_TIER)) return create(1);
    throw error;
  }
}

function createStream(
  { streams }: JetStreamManager,
  { required, expires: _expires, isDisposable: _isDisposable, ...config }: Wanted,
  replicas: number,
  size: number | undefined,
): Promise<StreamInfo> {
  return streams.add({ ...config, ...required, num_replicas: replicas, ...(size && { max_bytes: size }) });
}

/** A size is only ever raised, because NATS deletes whatever does not fit a smaller one. */
async function updateStream(
  manager: JetStreamManager,
  { name, required = {}, ...wanted }: Wanted,
  existing: StreamInfo,
  size = 0,
): Promise<StreamInfo> {
  const info = name === JOURNAL && !isUpgraded(existing) ? await upgradeJournal(manager, existing) : existing;
  const { config } = info;
  const subjects = [...new Set([...config.subjects, ...wanted.subjects])];
  const settings =
    config.max_bytes > 0 && size > config.max_bytes ? { ...required, max_bytes: size } : required;
  const isCurrent = subjects.length === config.subjects.length && hasSettings(config, settings);
  return isCurrent ? info : manager.streams.update(name, { subjects, ...settings });
}

/** Gives `INVALID_CONFIG` for a refusal that no further attempt would get past. */
async function explain(manager: JetStreamManager, wanted: Wanted, error: unknown): Promise<unknown> {
  const refusal = `NATS refuses the stream ${wanted.name} (${messageOf(error)}).`;
  const isUnplaced = hasCode(error, NO_PLACEMENT);
  if (hasCode(error, SUBJECTS_OVERLAP)) {
    const overlap = await describeOverlap(manager, wanted).catch(
      () => `${refusal} "nats stream find --subject" names the other, for ${wanted.subjects.join(' or ')}.`,
    );
    return overlap === undefined ? error : invalid(overlap);
  }
  if (
    hasCode(error, INSUFFICIENT_STORAGE) ||
    (isUnplaced && messageOf(error).includes('insufficient storage'))
  )
    return invalid(`${refusal} Set streams.maxBytes to a size that the server and the account can reserve.`);
  if (hasCode(error, NOT_CLUSTERED, NO_SUCH_TIER))
    return invalid(`${refusal} Set streams.replicas to a number that the servers and the account allow.`);
  if (hasCode(error, TOO_MANY_STREAMS))
    return invalid(`${refusal} Pawl needs ${wantedStreams().length} of the account's max_streams.`);
  // The missing servers may be starting, and a stream that was made on fewer would stay so.
  return isUnplaced
    ? new Error(`${refusal} A cluster of under three servers needs streams.replicas.`)
    : error;
}

function invalid(message: string): PawlError {
  return new PawlError('INVALID_CONFIG', message);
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
