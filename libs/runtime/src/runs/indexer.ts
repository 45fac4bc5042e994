import { createHash } from 'node:crypto';
import type { Committed, Delisting, Index, JournalFeed, Listing } from '@pawl/ports';
import { skimEntry } from '@pawl/protocol';
import { KeyedMutex } from '../keyed-mutex.ts';

const BATCH = 500;

/** The cursor of an index that is being emptied. Any other is `''`, or an entry's sequence and digest. */
const EMPTYING = 'emptying';

/** Copies listings from the journal to the index, off every run's path. Any number may do so at once. */
export class Indexer {
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly journal: JournalFeed,
    private readonly index: Index,
  ) {}

  /** Whether the index came to hold all that was committed before the call, within so many batches. */
  async catchUp(batches: number): Promise<boolean> {
    for (let batch = 0; batch < batches; batch++) {
      if (await this.mutex.run('index', () => this.step())) return true;
    }
    return false;
  }

  private async step(): Promise<boolean> {
    const from = await this.index.cursor();
    if (!(await this.fitsJournal(from))) {
      await this.empty(from);
      return false;
    }
    const { entries, cursor, done } = await this.journal.follow(sequenceOf(from), BATCH);
    const last = entries.at(-1);
    if (!last) return done;
    await this.index.apply(from, cursorAt(cursor, last.entry), entries.flatMap(changesOf));
    // Another indexer may have come first, with a shorter batch.
    return done && sequenceOf(await this.index.cursor()) >= cursor;
  }

  /** A journal that was restored from a backup ends before the cursor, or has grown another entry there. */
  private async fitsJournal(cursor: string): Promise<boolean> {
    const sequence = sequenceOf(cursor);
    if (sequence === 0) return cursor === '';
    const { reached, entry } = await this.journal.lookUp(sequence);
    return entry ? cursorAt(sequence, entry) === cursor : reached;
  }

  /** Takes a batch of runs out of the index, and lets it start over once there are none. */
  private async empty(from: string): Promise<void> {
    const { items, next } = await this.index.runs({ limit: BATCH });
    const delistings = items.map(({ id }) => ({ expired: id }));
    await this.index.apply(from, next === null ? '' : EMPTYING, delistings);
  }
}

function changesOf({ log, entry }: Committed): (Listing | Delisting)[] {
  const { retired, listing } = skimEntry(entry);
  if (listing) return [listing];
  return retired && log.startsWith('run.') ? [{ expired: log.slice('run.'.length) }] : [];
}

function cursorAt(sequence: number, entry: Uint8Array): string {
  return `${sequence} ${createHash('sha256').update(entry).digest('base64url')}`;
}

function sequenceOf(cursor: string): number {
  return Number.parseInt(cursor) || 0;
}
