import type { JetStreamManager } from '@nats-io/jetstream';
import { filterOf } from './addresses.ts';
import { lastLink, linkAt, linkOf, type Link } from './chain.ts';
import { getBatch } from './direct-get.ts';
import { JOURNAL } from './streams.ts';

/** See `Journal.readFirst`. */
export async function readFirst(
  manager: JetStreamManager,
  log: string,
  count: number,
): Promise<Uint8Array[] | undefined> {
  const length = (await lastLink(manager, log))?.position ?? 0;
  if (length <= 2 * count) return undefined;

  // Any other number of messages means a trim, or what is left of an expired log with the same name.
  const { state } = await manager.streams.info(JOURNAL, { subjects_filter: filterOf(log) });
  if (Object.values(state.subjects ?? {}).reduce((sum, each) => sum + each, 0) !== length) return undefined;

  const links: Link[] = [];
  for (const message of await getBatch(manager, { from: 1, subject: filterOf(log), limit: count })) {
    const link = linkOf(message);
    if (link?.position === links.length + 1) links.push(link);
  }
  // The batch may come from a replica that lags, and still has what the leader has erased.
  const isCurrent = links.length === count && links[0] && (await linkAt(manager, links[0].sequence));
  return isCurrent ? links.map(({ data }) => data) : undefined;
}
