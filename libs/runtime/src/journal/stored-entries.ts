import type { Entry, Event } from '@pawl/kernel';
import type { Head, Journal, Tail } from '@pawl/ports';
import { decodeEntry, skimSnapshot, type Values } from '@pawl/protocol';

/** A log's entries after a head, as they are stored. */
export interface StoredTail extends Tail {
  /** Entries are left out, and none of these has a snapshot to begin from. They expired, or the log is damaged. */
  readonly hasGap: boolean;
}

/**
 * Where entries are left out, those that are given begin with a snapshot. It is the last one that stands for
 * no more than `seq` events, or else the first that is still kept.
 */
export async function readStored(
  journal: Journal,
  log: string,
  after: Head,
  seq: number,
): Promise<StoredTail> {
  const { entries, head, restarted } = await journal.read(
    log,
    after,
    (entry) => (skimSnapshot(entry)?.seq ?? NaN) <= seq,
  );
  const isWhole = entries.length === head.position - (restarted ? 0 : after.position);
  const first = isWhole ? 0 : entries.findIndex(skimSnapshot);
  return { entries: entries.slice(Math.max(first, 0)), head, restarted, hasGap: first < 0 };
}

export function missingEntry(log: string, tail: Tail): Error {
  return new Error(`The journal of ${log} lacks its entry ${firstPosition(tail) - 1}.`);
}

export function firstPosition({ head, entries }: Tail): number {
  return head.position - entries.length + 1;
}

/** A fork's first entry holds several. */
export async function decodeStored<E extends Event>(values: Values, bytes: Uint8Array): Promise<Entry<E>[]> {
  const { prefix = [], ...entry } = await decodeEntry<E>(values, bytes);
  return [...prefix, entry];
}
