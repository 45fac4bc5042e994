import { randomUUID } from 'node:crypto';
import { cut, LIMITS } from '@pawl/kernel';
import type { Blobs, DeadLetter } from '@pawl/ports';
import { blobKey } from './values.ts';
import { wire } from './wire.ts';

const LARGEST_INLINE_BYTES = 512 * 1024;

export async function encodeDeadLetter(
  blobs: Blobs,
  { source, reason, body, envelope }: DeadLetter,
): Promise<Uint8Array> {
  // Each letter is an owner of its own, so that dropping one leaves its twins whole.
  const blob = body.length > LARGEST_INLINE_BYTES ? blobKey(`~dead-letter~${randomUUID()}`, body) : undefined;
  if (blob) await blobs.put(blob, body);
  const content = blob ? { blob } : { body };
  return wire.DeadLetter.encode({
    source,
    reason: cut(reason, LIMITS.errorChars).toWellFormed(),
    envelope,
    ...content,
  }).finish();
}

/** Gives nothing for a letter that holds its body itself. */
export function blobOwnerOfLetter(bytes: Uint8Array): string | undefined {
  return wire.DeadLetter.decode(bytes).blob?.split('.')[0];
}

export async function decodeDeadLetter(blobs: Blobs, bytes: Uint8Array): Promise<DeadLetter> {
  const { source, reason, body, blob, envelope } = wire.DeadLetter.decode(bytes);
  return {
    source,
    reason,
    body: blob ? await blobs.get(blob) : new Uint8Array(body ?? []),
    ...(envelope && {
      envelope: { protobuf: envelope.protobuf ?? false, defaultId: envelope.defaultId ?? '' },
    }),
  };
}
