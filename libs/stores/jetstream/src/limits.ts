import type { JetStreamAccountStats, StreamInfo } from '@nats-io/jetstream';
import { reserveOf, type StoreLimit } from '@pawl/ports';
import type { Session } from './connection.ts';
import { readState } from './state.ts';
import { allowanceOf, shareOf } from './stream-sizes.ts';
import { BLOBS, INTAKE, JOURNAL, ROSTER, STATE } from './streams.ts';

/** The key of the state under which reducers keep what a server can hold for Pawl. */
export const SERVER_BYTES = 'server-bytes';

/** The intake is emptied by starting runs, so its being full must not stop them. The other two make their own room. */
const UNGATED = [INTAKE, ROSTER, STATE];
/** The server's limit is found by asking for room, which an account's limit also bounds. */
const SAME_LIMIT = 0.97;

export interface Footprint {
  readonly usedBytes: number;
  readonly reservedBytes: number;
}

/**
 * What a server holds and has promised, as far as this account can tell. In a cluster the account's other streams
 * may be on other servers, so only Pawl's count.
 */
export function footprintOf(account: JetStreamAccountStats, streams: readonly StreamInfo[]): Footprint {
  if (!isClustered(streams)) return { usedBytes: account.storage, reservedBytes: account.reserved_storage };
  return {
    usedBytes: streams.reduce((sum, { state }) => sum + state.bytes, 0),
    reservedBytes: streams.reduce((sum, { config }) => sum + Math.max(config.max_bytes, 0), 0),
  };
}

/**
 * Whether Pawl must hold its own writes back. A cluster whose servers are past their limit elects no leader, so nothing
 * could be deleted either. The last quarter of the reserve is therefore left alone.
 */
export function mustHoldWrites(limits: readonly StoreLimit[], streams: Iterable<StreamInfo>): boolean {
  const server = limits.find(({ name }) => name === 'server');
  return (
    !!server && isClustered([...streams]) && server.limitBytes - server.usedBytes < reserveOf(server) / 4
  );
}

function isClustered(streams: readonly StreamInfo[]): boolean {
  return streams.some(({ cluster }) => cluster?.name);
}

/** The limits of the server, the account and the streams. `maxBytes` also binds streams that were made without it. */
export async function readLimits(
  session: Pick<Session, 'js' | 'manager' | 'journalId'>,
  streams: ReadonlyMap<string, StreamInfo>,
  maxBytes = Infinity,
): Promise<StoreLimit[]> {
  const [account, serverBytes] = await Promise.all([
    session.manager.getAccountInfo(),
    streams.has(STATE) ? readState(session, SERVER_BYTES) : undefined,
  ]);
  const all = [...streams.values()];
  const allowance = allowanceOf(account, streams.get(JOURNAL)?.config.num_replicas ?? 1);
  const hasServerLimit = typeof serverBytes === 'number' && serverBytes < allowance.limitBytes * SAME_LIMIT;
  return [
    {
      name: 'server',
      usedBytes: footprintOf(account, all).usedBytes,
      limitBytes: hasServerLimit ? serverBytes : Infinity,
      holdsInputs: true,
    },
    { name: 'account', usedBytes: allowance.usedBytes, limitBytes: allowance.limitBytes, holdsInputs: true },
    ...all
      .filter(({ config }) => !UNGATED.includes(config.name))
      .map(({ config: { name, max_bytes }, state }) => ({
        name,
        usedBytes: state.bytes,
        limitBytes: Math.min(max_bytes > 0 ? max_bytes : Infinity, shareOf(name, maxBytes)),
        holdsInputs: name === JOURNAL || name === BLOBS,
      })),
  ].filter(({ limitBytes }) => Number.isFinite(limitBytes));
}
