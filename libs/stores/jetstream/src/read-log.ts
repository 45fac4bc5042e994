import type { JetStreamManager } from '@nats-io/jetstream';
import { EMPTY_LOG, type Head, type Tail } from '@pawl/ports';
import { filterOf } from './addresses.ts';
import { lastLink, linkBefore, linkOf, type Link } from './chain.ts';
import { getBatch } from './direct-get.ts';
import { JOURNAL } from './streams.ts';

/** A reader that lacks more entries than this asks for them in batches. */
const FEW = 3;
/**
 * To fill a batch, the server looks at every message between a log's entries. Entries that lie further apart than
 * this cost less when each is asked for by its sequence.
 */
const WIDEST_GAP = 256;
/** About how many entries a batch has. */
const BATCH = 2000;

/**
 * Walks back from the last entry, so a reader that is nearly current pays only for what it lacks. The stream's leader
 * says which entry is the last. Each entry names the one before it, so the others may come from a replica that lags.
 */
export async function readLog(
  manager: JetStreamManager,
  log: string,
  after: Head,
  suffices: (entry: Uint8Array) => boolean,
): Promise<Tail> {
  const last = await manager.streams.getMessage(JOURNAL, { last_by_subj: filterOf(log) });
  // The usual answer, which needs nothing decoded.
  if (last?.seq === after.sequence) return { entries: [], head: after, restarted: false };
  let link = last ? (linkOf(last) ?? (await lastLink(manager, log))) : undefined;
  const head = link ? { position: link.position, sequence: link.sequence } : EMPTY_LOG;
  if (head.sequence === after.sequence) return { entries: [], head, restarted: false };
  if (!link || link.position === 0) return { entries: [], head, restarted: after.position > 0 };

  const entries = [link.data];
  let batch: Batch = { from: Infinity, links: new Map() };
  while (link.position > 1 && link.previous !== after.sequence && !suffices(link.data)) {
    const known: Head = after.position < link.position && after.sequence < link.sequence ? after : EMPTY_LOG;
    const isWorthABatch =
      link.position - known.position > FEW + 1 && link.sequence - link.previous <= WIDEST_GAP;
    if (link.previous < batch.from && isWorthABatch) batch = await readBatch(manager, log, known, link);
    const earlier: Link | undefined = batch.links.get(link.previous) ?? (await linkBefore(manager, link));
    if (!earlier) {
      // If the log has moved on, it may have been retired and erased under this walk.
      const now = await lastLink(manager, log);
      if (!now || now.position < head.position) return readLog(manager, log, after, suffices);
      break;
    }
    link = earlier;
    entries.push(link.data);
  }
  return { entries: entries.reverse(), head, restarted: after.position > 0 && link.position === 1 };
}

interface Batch {
  /** The sequence at which it begins. */
  readonly from: number;
  readonly links: Map<number, Link>;
}

/** A stream is only read forwards, so in a long log the start of the batch is estimated from the entries' spacing. */
async function readBatch(manager: JetStreamManager, log: string, known: Head, before: Link): Promise<Batch> {
  const lacking = before.position - known.position - 1;
  const span = before.previous - known.sequence;
  const from = lacking <= BATCH ? known.sequence + 1 : before.previous - Math.floor((span * BATCH) / lacking);
  const links = new Map<number, Link>();
  for (const message of await getBatch(manager, { from, subject: filterOf(log), limit: lacking })) {
    const link = linkOf(message);
    if (link) links.set(link.sequence, link);
    if (message.seq >= before.previous) break;
  }
  return { from, links };
}
