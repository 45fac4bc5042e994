import type { JetStreamManager } from '@nats-io/jetstream';
import { ownerOf, sleep, systemClock } from '@pawl/broker';
import { sequencesOfBlobs } from './blobs.ts';
import { lastLink, linkAt, linkBefore, type Link } from './chain.ts';
import { remove } from './remove.ts';
import { BLOBS, JOURNAL } from './streams.ts';

/** Keeps one sweeper under 500 deletes a second. */
const PAUSE_MS = 2;

/** Deletes what lies before a log's last notice. */
export async function erase(manager: JetStreamManager, log: string, signal: AbortSignal): Promise<void> {
  let notice = await lastLink(manager, log);
  while (notice && notice.position > 0) notice = await linkBefore(manager, notice);
  if (!notice) return;
  await removeBlobs(manager, log, notice.lastBlob, signal);
  await removeBefore(manager, notice, signal);
}

export async function trim(
  manager: JetStreamManager,
  log: string,
  { sequence, blobMark }: { sequence: number; blobMark: number },
  signal: AbortSignal,
): Promise<void> {
  const first = await linkAt(manager, sequence);
  if (!first) return;
  await removeBefore(manager, first, signal, ({ position }) => position > 0);
  await removeBlobs(manager, log, blobMark, signal);
}

/** Going oldest first leaves the rest linked to the end. */
async function removeBefore(
  manager: JetStreamManager,
  end: Link,
  signal: AbortSignal,
  goes: (link: Link) => boolean = () => true,
): Promise<void> {
  const sequences: number[] = [];
  for (
    let link = await linkBefore(manager, end);
    link && goes(link);
    link = await linkBefore(manager, link)
  ) {
    sequences.push(link.sequence);
  }
  for (const sequence of sequences.reverse()) await removeGently(manager, JOURNAL, sequence, signal);
}

async function removeBlobs(
  manager: JetStreamManager,
  log: string,
  last: number,
  signal: AbortSignal,
): Promise<void> {
  for await (const sequence of sequencesOfBlobs(manager, ownerOf(log))) {
    if (sequence <= last) await removeGently(manager, BLOBS, sequence, signal);
  }
}

async function removeGently(
  manager: JetStreamManager,
  stream: string,
  sequence: number,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  await remove(manager, stream, sequence);
  await sleep(systemClock, PAUSE_MS, signal);
}
