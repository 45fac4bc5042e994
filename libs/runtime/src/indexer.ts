import type { Index, Journal } from '@pawl/broker';
import { listingOf } from '@pawl/protocol';
import { Turns } from './turns.ts';

const BATCH = 500;

/** Copies listings from the journal to the index, off every run's path. Any number may do so at once. */
export class Indexer {
  private readonly turns = new Turns();

  constructor(
    private readonly journal: Journal,
    private readonly index: Index,
  ) {}

  /** Whether the index came to hold all that was committed before the call, within so many batches. */
  async catchUp(batches: number): Promise<boolean> {
    for (let batch = 0; batch < batches; batch++) {
      if (await this.turns.take('index', () => this.step())) return true;
    }
    return false;
  }

  private async step(): Promise<boolean> {
    const from = await this.index.cursor();
    const { entries, cursor, done } = await this.journal.follow(from, BATCH);
    if (cursor === from) return done;
    await this.index.apply(
      from,
      cursor,
      entries.flatMap((entry) => listingOf(entry) ?? []),
    );
    // Another indexer may have come first, with a shorter batch.
    return done && (await this.index.cursor()) >= cursor;
  }
}
