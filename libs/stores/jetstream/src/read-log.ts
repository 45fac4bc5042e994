import type { JetStreamManager } from '@nats-io/jetstream';
import { EMPTY_LOG, type Head, type Tail } from '@pawl/ports';
import { filterOf } from './addresses.ts';
import { lastLink, linkBefore, linkOf, type Link } from './chain.ts';
import { firstLink, FRONT, isWorthABatch, readBatch } from './read-batch.ts';
import { JOURNAL } from './streams.ts';

/** A reader that lacks more entries than this may ask for them in batches. */
const FEW = 3;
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
  const batches = new Batches(manager, log);
  while (link.position > 1 && link.previous !== after.sequence && !suffices(link.data)) {
    const known: Head = after.position < link.position && after.sequence < link.sequence ? after : EMPTY_LOG;
    const earlier: Link | undefined =
      (await batches.before(link, known)) ?? (await linkBefore(manager, link));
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

/** The batches of one walk back through a log. */
class Batches {
  /** The sequence at which the latest batch began. */
  private from = Infinity;
  private links = new Map<number, Link>();
  private first?: Promise<Link | undefined>;
  private streamEnd?: number;

  constructor(
    private readonly manager: JetStreamManager,
    private readonly log: string,
  ) {}

  /** The link before this one, if a batch has it. The reader has the log up to `known`. */
  async before(link: Link, known: Head): Promise<Link | undefined> {
    const next = link.previous < this.from ? await this.plan(link, known) : undefined;
    if (next) {
      const links = await readBatch(this.manager, this.log, next.from, next.limit);
      this.from = next.from;
      this.links = new Map(links.map((each) => [each.sequence, each]));
    }
    return this.links.get(link.previous);
  }

  /** Gives nothing unless a batch is the cheaper way to the entries before `link`. */
  private async plan(link: Link, known: Head): Promise<{ from: number; limit: number } | undefined> {
    if (link.position - known.position - 1 <= FEW) return undefined;
    const oldest =
      known.position > 0
        ? { position: known.position + 1, sequence: known.sequence + 1 }
        : await (this.first ??= firstLink(this.manager, this.log));
    if (!oldest) return undefined;
    const lacking = link.position - oldest.position;
    const span = link.previous - oldest.sequence;
    if (lacking <= FEW || span < 0) return undefined;
    if (oldest.position === 1 && lacking <= BATCH)
      return isWorthABatch(link.sequence - oldest.sequence, lacking)
        ? { from: FRONT, limit: lacking }
        : undefined;

    // A stream is only read forwards, so in a long log the start of the batch is estimated from the entries' spacing.
    const saved = Math.min(lacking, BATCH);
    const from = link.previous - Math.floor((span * saved) / lacking);
    // The stream goes on at least to this link, which often settles it without a request.
    if (!isWorthABatch(link.sequence - from, saved)) return undefined;
    this.streamEnd ??= (await this.manager.streams.info(JOURNAL)).state.last_seq;
    return isWorthABatch(this.streamEnd - from, saved) ? { from, limit: lacking } : undefined;
  }
}
