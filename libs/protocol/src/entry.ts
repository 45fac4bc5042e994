import type { Listing } from '@pawl/broker';
import { PawlError, type Event } from '@pawl/kernel';
import type { Values } from './values.ts';
import { int64, jsonBytes, parseJson, wire } from './wire.ts';

/** Raise it whenever a release writes entries that an earlier one would misread. */
export const FORMAT_VERSION = 1;

export interface Entry<E extends Event = Event> {
  readonly at: number;
  readonly input: unknown;
  readonly events: readonly E[];
}

/** An input and its events repeat much of each other. Compressed together, the repeats cost next to nothing. */
export async function encodeEntry(
  values: Values,
  owner: string,
  { at, input, events }: Entry,
  listing?: Listing,
): Promise<Uint8Array> {
  return wire.Entry.encode({
    formatVersion: FORMAT_VERSION,
    at,
    body: await values.encode(owner, { input, events }, { deflate: true }),
    listing: listing && jsonBytes(listing),
  }).finish();
}

export async function decodeEntry<E extends Event>(values: Values, bytes: Uint8Array): Promise<Entry<E>> {
  const { at, body } = envelope(bytes);
  return { at: int64(at), ...((await values.decode(body)) as Omit<Entry<E>, 'at'>) };
}

export function listingOf(bytes: Uint8Array): Listing | undefined {
  const { listing } = envelope(bytes);
  return listing ? (parseJson(listing) as Listing) : undefined;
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
