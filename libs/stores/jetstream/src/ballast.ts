import { JetStreamApiCodes } from '@nats-io/jetstream';
import { bytesForStarts, MOST_RESERVED_BYTES, type StoreLimit } from '@pawl/ports';
import { appendSubject, filterOf } from './addresses.ts';
import type { Session } from './connection.ts';
import { hasCode, isFull } from './errors.ts';
import { remove } from './remove.ts';
import { JOURNAL } from './streams.ts';

// Expiry begins with an append, which a full store refuses. So the journal holds some padding that expiry alone may
// delete. It lies in the journal because that counts against every limit which can stop an append.

const LOG = 'ballast.padding';
const PIECE_BYTES = 32 * 1024;
/** A server takes one message past its limit, which may be 1 MiB. */
const MOST_BYTES = 2 * 1024 * 1024;
const SHARE_OF_LIMIT = 1 / 8;

const RACED = [JetStreamApiCodes.StreamWrongLastSequence, JetStreamApiCodes.StreamWrongLastSequenceUnknown];

/** Tops the padding up in a store that may fill up, as far as there is room. Reducers may do so at the same time. */
export async function layBallast({ js, manager }: Session, limits: readonly StoreLimit[]): Promise<void> {
  const near = limits.filter((limit) => limit.holdsInputs && bytesForStarts(limit) < MOST_RESERVED_BYTES);
  if (near.length === 0) return;
  const piecesIn = (bytesOf: (limit: StoreLimit) => number): number =>
    Math.floor(Math.min(MOST_BYTES, ...near.map(bytesOf)) / PIECE_BYTES);
  const subject = filterOf(LOG);
  const { state } = await manager.streams.info(JOURNAL, { subjects_filter: subject });
  let pieces = state.subjects?.[subject] ?? 0;
  const wanted = Math.min(
    piecesIn(({ limitBytes }) => limitBytes * SHARE_OF_LIMIT),
    pieces + piecesIn(({ limitBytes, usedBytes }) => (limitBytes - usedBytes) / 2),
  );
  if (pieces >= wanted) return;
  let last = (await manager.streams.getMessage(JOURNAL, { last_by_subj: subject }))?.seq ?? 0;
  try {
    for (; pieces < wanted; pieces++) {
      const expect = { lastSubjectSequence: last, lastSubjectSequenceSubject: subject };
      ({ seq: last } = await js.publish(appendSubject(LOG), new Uint8Array(PIECE_BYTES), { expect }));
    }
  } catch (error) {
    if (!isFull(error) && !hasCode(error, ...RACED)) throw error;
  }
}

/** Makes a write that leads to room being freed. While the store refuses it, padding is deleted piece by piece. */
export async function withBallast<T>({ manager }: Session, write: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      const piece =
        isFull(error) && (await manager.streams.getMessage(JOURNAL, { last_by_subj: filterOf(LOG) }));
      if (!piece) throw error;
      await remove(manager, JOURNAL, piece.seq);
    }
  }
}
