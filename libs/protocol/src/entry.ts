import { PawlError, type Entry, type Event } from '@pawl/kernel';
import type { Listing } from '@pawl/ports';
import type { Values } from './values.ts';
import { int64, jsonBytes, parseJson, wire } from './wire.ts';

/** Raise it whenever a release writes entries that an earlier one would misread. */
export const FORMAT_VERSION = 2;

/** An entry as it is stored. A fork's first entry also holds the entries that it was forked from. */
export interface StoredEntry<E extends Event = Event> extends Entry<E> {
  readonly prefix?: readonly Entry<E>[];
}

/** An input and its events repeat much of each other. Compressed together, the repeats cost next to nothing. */
export async function encodeEntry(
  values: Values,
  owner: string,
  { at, snapshot, prefix, input, events }: StoredEntry,
  listing?: Listing,
): Promise<Uint8Array> {
  const label = snapshot && { seq: snapshot.seq, blobMark: await values.mark() };
  return wire.Entry.encode({
    formatVersion: FORMAT_VERSION,
    at,
    body: await values.encode(owner, { snapshot, prefix, input, events }, { deflate: true }),
    listing: listing && jsonBytes(listing),
    snapshot: label,
  }).finish();
}

export async function decodeEntry<E extends Event>(
  values: Values,
  bytes: Uint8Array,
): Promise<StoredEntry<E>> {
  const { at, body } = envelope(bytes);
  return { at: int64(at), ...((await values.decode(body)) as Omit<StoredEntry<E>, 'at'>) };
}

/** What stands in the journal for a log that was retired. */
export function encodeTombstone(at: number): Uint8Array {
  return wire.Entry.encode({ formatVersion: FORMAT_VERSION, at, retired: true }).finish();
}

/** What a follower of the journal can tell of an entry or a tombstone without fetching anything. */
export function skimEntry(bytes: Uint8Array): { at: number; retired: boolean; listing?: Listing } {
  const { at, retired, listing } = envelope(bytes);
  return { at: int64(at), retired, listing: listing ? (parseJson(listing) as Listing) : undefined };
}

/** Gives nothing for an entry that holds no snapshot. */
export function skimSnapshot(bytes: Uint8Array): { seq: number; blobMark: number } | undefined {
  const { snapshot } = envelope(bytes);
  return snapshot ? { seq: int64(snapshot.seq ?? 0), blobMark: int64(snapshot.blobMark ?? 0) } : undefined;
}

/** Whether decoding the entry would fetch blobs. */
export function hasBlobs(bytes: Uint8Array): boolean {
  return Boolean(envelope(bytes).body?.references?.length);
}

function envelope(bytes: Uint8Array): wire.Entry {
  const entry = wire.Entry.decode(bytes);
  if (entry.formatVersion > FORMAT_VERSION) {
    throw new PawlError(
      'FORMAT_TOO_NEW',
      `The journal has an entry of format ${entry.formatVersion}, and this release reads up to ${FORMAT_VERSION}. Upgrade Pawl.`,
    );
  }
  return entry;
}
