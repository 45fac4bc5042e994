import type { JetStreamManager } from '@nats-io/jetstream';
import { ownerOf, type Deletion } from '@pawl/ports';
import { filterOf } from './addresses.ts';
import { sequencesOfBlobs } from './blobs.ts';
import { lastLink, linkAt, linkBefore, type Link } from './chain.ts';
import { remove } from './remove.ts';
import { BLOBS, JOURNAL } from './streams.ts';

/** Deletes what lies before a log's last tombstone. */
export async function erase(
  manager: JetStreamManager,
  log: string,
  signal: AbortSignal,
  deletion: Deletion = {},
): Promise<void> {
  let tombstone = await lastLink(manager, log);
  while (tombstone && tombstone.position > 0) tombstone = await linkBefore(manager, tombstone);
  if (!tombstone) return;
  await removeBlobs(manager, log, tombstone.lastBlob, signal, deletion);
  // A purge cannot overwrite. The entries may lie behind an earlier tombstone.
  for (const { sequence } of deletion.overwrite ? await linksBefore(manager, tombstone) : []) {
    signal.throwIfAborted();
    await remove(manager, JOURNAL, sequence, deletion);
  }
  signal.throwIfAborted();
  await manager.streams.purge(JOURNAL, { filter: filterOf(log), seq: tombstone.sequence });
}

export interface Trim {
  readonly sequence: number;
  readonly blobMark: number;
  /** Whether the job that an entry at this address stands for has been acknowledged. */
  isDone(address: string, sequence: number): Promise<boolean>;
}

/** An entry that is still a job stays, with all that follows it, until a later trim. */
export async function trim(
  manager: JetStreamManager,
  log: string,
  to: Trim,
  signal: AbortSignal,
): Promise<void> {
  const first = await linkAt(manager, to.sequence);
  if (!first) return;
  for (const { sequence, address } of await linksBefore(manager, first, ({ position }) => position > 0)) {
    signal.throwIfAborted();
    if (address !== undefined && !(await to.isDone(address, sequence))) return;
    await remove(manager, JOURNAL, sequence);
  }
  await removeBlobs(manager, log, to.blobMark, signal);
}

/**
 * As far back as they are wanted, oldest first. Deleting them in that order leaves the rest linked to the end, for
 * whoever has to carry on.
 */
async function linksBefore(
  manager: JetStreamManager,
  end: Link,
  isWanted: (link: Link) => boolean = () => true,
): Promise<Pick<Link, 'sequence' | 'address'>[]> {
  const earlier: Pick<Link, 'sequence' | 'address'>[] = [];
  for (
    let link = await linkBefore(manager, end);
    link && isWanted(link);
    link = await linkBefore(manager, link)
  ) {
    earlier.push({ sequence: link.sequence, address: link.address });
  }
  return earlier.reverse();
}

async function removeBlobs(
  manager: JetStreamManager,
  log: string,
  last: number,
  signal: AbortSignal,
  deletion?: Deletion,
): Promise<void> {
  for await (const sequence of sequencesOfBlobs(manager, ownerOf(log))) {
    signal.throwIfAborted();
    if (sequence <= last) await remove(manager, BLOBS, sequence, deletion);
  }
}
