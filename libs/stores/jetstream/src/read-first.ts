import type { JetStreamManager } from '@nats-io/jetstream';
import { filterOf } from './addresses.ts';
import { lastLink, linkAt, type Link } from './chain.ts';
import { firstLink, FRONT, isWorthABatch, readBatch } from './read-batch.ts';
import { JOURNAL } from './streams.ts';

/** See `Journal.readFirst`. */
export async function readFirst(
  manager: JetStreamManager,
  log: string,
  count: number,
): Promise<Uint8Array[] | undefined> {
  const last = await lastLink(manager, log);
  if (!last || last.position <= 2 * count) return undefined;
  const length = last.position;

  // The entries that are wanted may lie anywhere before the last. Without them, the reader asks for the whole log.
  const first = await firstLink(manager, log);
  if (first?.position !== 1 || !isWorthABatch(last.sequence - first.sequence, length)) return undefined;

  // Any other number of messages means a trim, or what is left of an expired log with the same name.
  const { state } = await manager.streams.info(JOURNAL, { subjects_filter: filterOf(log) });
  if (Object.values(state.subjects ?? {}).reduce((sum, each) => sum + each, 0) !== length) return undefined;

  const links: Link[] = [];
  for (const link of await readBatch(manager, log, FRONT, count)) {
    if (link.position === links.length + 1) links.push(link);
  }
  // The batch may come from a replica that lags, and still has what the leader has erased.
  const isCurrent = links.length === count && links[0] && (await linkAt(manager, links[0].sequence));
  return isCurrent ? links.map(({ data }) => data) : undefined;
}
