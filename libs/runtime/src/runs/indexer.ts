import type { KernelEvent } from '@pawl/kernel';
import {
  Unavailable,
  type Committed,
  type Delisting,
  type Index,
  type JournalFeed,
  type Listing,
  type Lists,
} from '@pawl/ports';
import { decodeEntry, skimEntry, type Values } from '@pawl/protocol';
import type { Metrics } from '@pawl/telemetry';
import { BatchRunner } from './batch-runner.ts';
import { digestOf, readCursor, writeCursor, type IndexCursor } from './index-cursor.ts';
import {
  addSearchKeys,
  BATCH,
  beingRebuilt,
  confinedTo,
  MOST_BATCHES,
  type ListKeeper,
  type RunSource,
} from './list-keeper.ts';
import { covers, unionOf, type RunOrigin } from './search-keys.ts';

/** The cursor of an index that is being emptied. */
const EMPTYING = 'emptying';

interface IndexerCore extends RunSource {
  readonly values: Values;
  readonly metrics: Pick<Metrics, 'indexLosses'>;
  readonly searchKeys: readonly string[];
}

/**
 * Copies listings from the journal to the index, off every run's path. Any number may do so at once.
 * The index's search keys only grow, so processes that are configured with different ones agree on them.
 */
export class Indexer implements ListKeeper {
  private readonly batches = new BatchRunner(() => this.step());
  private lastSeen = readCursor('');

  constructor(
    private readonly journal: JournalFeed,
    private readonly index: Index,
    private readonly core: IndexerCore,
  ) {}

  async catchUp(batches: number): Promise<boolean> {
    return (await this.batches.run(batches)) !== undefined;
  }

  /** The index can be lost between catching up and reading, so each read shows the cursor that it was made at. */
  async current(): Promise<Lists> {
    const reached = await this.batches.run(MOST_BATCHES);
    if (reached === undefined) throw beingRebuilt();
    const checked = this.index.checked((cursor) => {
      if (!this.holds(readCursor(cursor), reached)) throw beingRebuilt();
    });
    return confinedTo(this.core.searchKeys, checked);
  }

  /** Gives the sequence of the journal's end, if the index came to hold all up to there. */
  private async step(): Promise<number | undefined> {
    const from = await this.index.cursor();
    const cursor = this.observe(from);
    if (from === EMPTYING || !(await this.fitsJournal(cursor))) {
      await this.empty(from);
      return undefined;
    }
    const searchKeys = unionOf(cursor.searchKeys, this.core.searchKeys);
    // A new key needs every run listed again. Each listing replaces the run's last, so nothing is taken out first.
    const after = covers(cursor.searchKeys, searchKeys) ? cursor.sequence : 0;
    const { entries, cursor: sequence, done } = await this.journal.follow(after, BATCH);
    const last = entries.at(-1);
    if (!last) return done ? after : undefined;

    const to = writeCursor({ sequence, digest: digestOf(last.entry), searchKeys });
    await this.index.apply(from, to, await this.changesIn(entries, searchKeys));
    // Another indexer may have come first, with a shorter batch.
    const now = await this.index.cursor();
    if (now === '' && from === '') {
      this.reportLoss();
      throw new Unavailable(
        'The index loses what is put into it. Redis may be evicting it for lack of memory.',
      );
    }
    return this.holds(this.observe(now), sequence) && done ? sequence : undefined;
  }

  private holds({ sequence, searchKeys }: IndexCursor, reached: number): boolean {
    return reached === 0 || (sequence >= reached && covers(searchKeys, this.core.searchKeys));
  }

  /** A cursor that has gone back, and not for a new search key, shows that the index lost listings. */
  private observe(text: string): IndexCursor {
    const [before, cursor] = [this.lastSeen, readCursor(text)];
    this.lastSeen = cursor;
    if (cursor.sequence < before.sequence && covers(before.searchKeys, cursor.searchKeys)) this.reportLoss();
    return cursor;
  }

  private reportLoss(): void {
    this.core.metrics.indexLosses.of().add();
    this.core.log.warn({}, 'The index has lost listings. It is being rebuilt from the journal.');
  }

  /** A journal that was restored from a backup ends before the cursor, or has grown another entry there. */
  private async fitsJournal({ sequence, digest }: IndexCursor): Promise<boolean> {
    if (sequence === 0) return true;
    const { reached, entry } = await this.journal.lookUp(sequence);
    return entry ? digestOf(entry) === digest : reached;
  }

  /** Takes a batch of runs out of the index, and lets it start over once there are none. */
  private async empty(from: string): Promise<void> {
    const { items, next } = await this.index.runs({ limit: BATCH });
    const delistings = items.map(({ id }) => ({ expired: id }));
    await this.index.apply(from, next === null ? '' : EMPTYING, delistings);
  }

  /** The last change of each run among these entries, with all the keys. */
  private async changesIn(
    entries: readonly Committed[],
    keys: readonly string[],
  ): Promise<(Listing | Delisting)[]> {
    const latest = new Map<string, Listing | Delisting>();
    const firstEntries = new Map<string, Uint8Array>();
    for (const { log, entry } of entries.filter(({ log }) => log.startsWith('run.'))) {
      const id = log.slice('run.'.length);
      const { retired, listing } = skimEntry(entry);
      if (retired) firstEntries.delete(id);
      else if (!firstEntries.has(id)) firstEntries.set(id, entry);
      if (listing ?? retired) latest.set(id, listing ?? { expired: id });
    }
    const lacksKeys = (change: Listing | Delisting): change is Listing =>
      'run' in change && !covers(change.searchKeys, keys);
    const changes = [...latest.values()];
    const keyed = await addSearchKeys(this.core, changes.filter(lacksKeys), keys, (id) =>
      this.originIn(firstEntries.get(id)),
    );
    return [...changes.filter((change) => !lacksKeys(change)), ...keyed];
  }

  /** Gives nothing unless the entry starts a run. Loading the run then tells why an entry cannot be read. */
  private async originIn(bytes: Uint8Array | undefined): Promise<RunOrigin | undefined> {
    const entry = bytes && (await decodeEntry<KernelEvent>(this.core.values, bytes).catch(() => undefined));
    const [first] = entry?.events ?? [];
    return first?.type === 'run.started' ? { context: first.data.context } : undefined;
  }
}
