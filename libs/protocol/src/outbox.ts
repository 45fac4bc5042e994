import type { Blobs, Dispatch, QueueName } from '@pawl/ports';
import { blobKey } from './values.ts';
import { int64, wire } from './wire.ts';

/** Encodes an entry's dispatches, but for its signals. If they need more than `room` bytes, they become a blob of `owner`. */
export async function encodeOutbox(
  blobs: Blobs,
  owner: string,
  dispatches: readonly Dispatch[],
  room: number,
): Promise<Uint8Array> {
  const bytes = wire.Outbox.encode({
    dispatches: dispatches.map((each) => ({ [each.kind]: each })),
  }).finish();
  if (bytes.length <= room) return bytes;
  const blob = blobKey(owner, bytes);
  await blobs.put(blob, bytes);
  return wire.Outbox.encode({ blob }).finish();
}

export async function decodeOutbox(blobs: Blobs, bytes: Uint8Array): Promise<Dispatch[]> {
  const { dispatches, blob } = wire.Outbox.decode(bytes);
  return blob ? decodeOutbox(blobs, await blobs.get(blob)) : dispatches.map(toDispatch);
}

function toDispatch({ job, recall, timer, reply }: wire.Dispatch.$Properties): Dispatch {
  const bytesOf = (body?: Uint8Array | null): Uint8Array => (body?.length ? body : new Uint8Array());
  if (job) return { kind: 'job', queue: job.queue as QueueName, key: job.key ?? '', body: bytesOf(job.body) };
  if (recall) return { kind: 'recall', queue: recall.queue as QueueName, key: recall.key ?? '' };
  if (timer)
    return {
      kind: 'timer',
      key: timer.key ?? '',
      dueAt: timer.dueAt == null ? undefined : int64(timer.dueAt),
    };
  if (!reply) throw new Error('An entry holds a dispatch that this release does not know. Upgrade Pawl.');
  const { subject, contentType, body, keep } = reply;
  return {
    kind: 'reply',
    subject: subject ?? '',
    contentType: contentType ?? '',
    body: bytesOf(body),
    keep: keep ?? false,
  };
}
