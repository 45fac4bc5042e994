import type { JetStreamManager } from '@nats-io/jetstream';
import { ownerOf, sleep, systemClock } from '@pawl/broker';
import { sequencesOfBlobs } from './blobs.ts';
import { lastLink, linkBefore } from './chain.ts';
import { remove } from './remove.ts';
import { BLOBS, JOURNAL } from './streams.ts';

/** Keeps one sweeper under 500 deletes a second. */
const PAUSE_MS = 2;

/** Deletes what lies before a log's last notice. Going oldest first leaves the rest linked to the notice. */
export async function erase(manager: JetStreamManager, log: string, signal: AbortSignal): Promise<void> {
  const removeGently = async (stream: string, sequence: number): Promise<void> => {
    signal.throwIfAborted();
    await remove(manager, stream, sequence);
    await sleep(systemClock, PAUSE_MS, signal);
  };

  let notice = await lastLink(manager, log);
  while (notice && notice.position > 0) notice = await linkBefore(manager, notice);
  if (!notice) return;

  for await (const sequence of sequencesOfBlobs(manager, ownerOf(log))) {
    if (sequence <= notice.lastBlob) await removeGently(BLOBS, sequence);
  }

  const retired: number[] = [];
  for (let link = await linkBefore(manager, notice); link; link = await linkBefore(manager, link)) {
    retired.push(link.sequence);
  }
  for (const sequence of retired.reverse()) await removeGently(JOURNAL, sequence);
}
