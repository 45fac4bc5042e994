import {
  JetStreamApiCodes,
  type JetStreamManager,
  type StreamConfig,
  type StreamInfo,
} from '@nats-io/jetstream';
import { PUBLISHED } from './addresses.ts';
import { hasCode } from './errors.ts';
import { UPGRADED_AT, writeState } from './state.ts';
import { JOURNAL, wantedStreams, type Wanted } from './streams.ts';

/**
 * Creates the streams that are missing, and brings the others up to date. Gives each of them by its name.
 * It may throw when another service does the same at that moment; the next attempt then finds its work.
 */
export async function ensureStreams(
  manager: JetStreamManager,
  replicas: number,
): Promise<Map<string, StreamInfo>> {
  const streams = new Map<string, StreamInfo>();
  for (const wanted of wantedStreams())
    streams.set(wanted.name, await ensureStream(manager, wanted, replicas));
  return streams;
}

/** Tells this journal from any other that an index may have been built from. */
export function journalIdOf(journal: StreamInfo | undefined): string {
  return journal?.config.description ?? JOURNAL;
}

async function ensureStream(
  manager: JetStreamManager,
  { required = {}, ...wanted }: Wanted,
  replicas: number,
): Promise<StreamInfo> {
  let info: StreamInfo;
  try {
    info = await manager.streams.info(wanted.name);
  } catch (error) {
    if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
    return manager.streams.add({ ...wanted, ...required, num_replicas: replicas });
  }
  if (wanted.name === JOURNAL && !info.config.subjects.includes(PUBLISHED.src))
    info = await upgradeJournal(manager, info);

  const subjects = [...new Set([...info.config.subjects, ...wanted.subjects])];
  const isCurrent = subjects.length === info.config.subjects.length && hasSettings(info.config, required);
  return isCurrent ? info : manager.streams.update(wanted.name, { subjects, ...required });
}

/** Shuts release 0.1.0 out of its journal. No message is rewritten, so this can be cut short and done again. */
async function upgradeJournal(manager: JetStreamManager, journal: StreamInfo): Promise<StreamInfo> {
  const session = { manager, js: manager.jetstream(), journalId: journalIdOf(journal) };
  await writeState(session, UPGRADED_AT, journal.state.last_seq);
  return manager.streams.update(JOURNAL, { subjects: [PUBLISHED.src], subject_transform: PUBLISHED });
}

/** The server leaves out a setting that is 0. A list of sources is not compared, since the window shows its effect. */
function hasSettings(config: StreamConfig, settings: Partial<StreamConfig>): boolean {
  const actual = new Map<string, unknown>(Object.entries(config));
  return Object.entries(settings).every(
    ([key, value]) => Array.isArray(value) || (actual.get(key) ?? 0) === value,
  );
}
