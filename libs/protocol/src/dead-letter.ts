import type { Blobs, DeadLetter } from '@pawl/broker';
import { cut, LIMITS } from '@pawl/kernel';
import { blobKey } from './values.ts';
import { wire } from './wire.ts';

const LARGEST_INLINE_BYTES = 512 * 1024;

export async function encodeDeadLetter(
  blobs: Blobs,
  { source, reason, body }: DeadLetter,
): Promise<Uint8Array> {
  const blob = body.length > LARGEST_INLINE_BYTES ? blobKey('~dead-letters', body) : undefined;
  if (blob) await blobs.put(blob, body);
  const content = blob ? { blob } : { body };
  return wire.DeadLetter.encode({
    source,
    reason: cut(reason, LIMITS.errorChars).toWellFormed(),
    ...content,
  }).finish();
}

export async function decodeDeadLetter(blobs: Blobs, bytes: Uint8Array): Promise<DeadLetter> {
  const { source, reason, body, blob } = wire.DeadLetter.decode(bytes);
  return { source, reason, body: blob ? await blobs.get(blob) : new Uint8Array(body ?? []) };
}
