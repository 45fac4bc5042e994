import { isEnding, RUN_ID, type Entry, type HistoryEvent, type Start } from '@pawl/kernel';
import { EMPTY_LOG, Unavailable, type Head, type Tail } from '@pawl/ports';
import { hasBlobs, weigh } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { decodeStored, missingEntry, readStored } from '../journal/stored-entries.ts';
import { changes } from '../runs/changes.ts';
import { foldRun } from '../runs/machines.ts';
import { changedTopic } from '../runs/outbox.ts';
import { numbered, runNotFound } from '../runs/runs.ts';

/** A read of more events than this counts as large. */
const FEW_EVENTS = 64;

/** The memory of whoever reads a history. Its owner bounds what all readers hold together. */
export interface ReaderMemory {
  /** Resolves when much may be loaded. Rejects if the reader has gone. */
  awaitTurn(): Promise<void>;
  /** Says how many bytes are loaded for the reader now. Zero ends its turn. */
  hold(bytes: number): void;
}

/** How far a history has been read. */
interface Cursor {
  head: Head;
  /** How many events there are in the entries that were decoded. */
  counted: number;
  /** The last event that is not wanted, or was given. */
  seq: number;
}

/**
 * Reads a run's history for one reader, who may be slow. Entries stay as they are stored, compressed and without their
 * large values, and each is decoded only when the reader asks for it. An unknown id is `RUN_NOT_FOUND`.
 */
export class HistoryApi {
  constructor(
    private readonly core: Pick<BaseCore, 'store' | 'values' | 'clock' | 'runs'>,
    private readonly id: string,
    private readonly memory: ReaderMemory,
    /** `withAllTurns` also gives the turns that the DBOS host leaves out of a history. */
    private readonly options: { readonly withAllTurns?: boolean } = {},
  ) {}

  /** The events after `seq` that are still kept. */
  events(seq: number): AsyncGenerator<HistoryEvent> {
    return this.eventsAfter({ head: EMPTY_LOG, counted: 0, seq });
  }

  /**
   * A long run's start, and its events after `seq`, of which the first `count` are read without the rest of it.
   * Nothing if that would save little.
   */
  async beginning(
    seq: number,
    count: number,
  ): Promise<{ start: Start; events: AsyncGenerator<HistoryEvent> } | undefined> {
    if (!RUN_ID.test(this.id)) return undefined;
    if (seq + count > FEW_EVENTS) await this.memory.awaitTurn();
    // Every entry has an event.
    const stored = await this.core.store.journal.readFirst?.(this.log, seq + count);
    if (!stored?.[0]) return undefined;
    const start = foldRun(await this.decode(stored[0]))?.start;
    return start && { start, events: this.eventsFromFront(stored, seq) };
  }

  /** The events after `seq`, then each new one, until the run ends or the signal aborts. */
  async *follow(seq: number, signal: AbortSignal): AsyncGenerator<HistoryEvent> {
    const cursor = { head: EMPTY_LOG, counted: 0, seq };
    for await (const _ of changes(this.core, changedTopic(this.id), signal)) {
      let ended = false;
      for await (const event of this.eventsAfter(cursor)) {
        ended ||= isEnding(event);
        yield event;
      }
      if (ended) return;
      // An ending at or before `seq` is never given.
      const run = cursor.counted <= seq ? await this.core.runs.load(this.id) : undefined;
      if (run?.end && run.seq <= seq) return;
    }
  }

  /** Every entry that is still kept: the run's inputs, and the events that were decided from them. */
  async *entries(): AsyncGenerator<Entry> {
    yield* this.decodeEach((await this.read(EMPTY_LOG, -1, 0)).entries);
  }

  private get log(): string {
    return `run.${this.id}`;
  }

  private async *eventsFromFront(stored: Uint8Array[], seq: number): AsyncGenerator<HistoryEvent> {
    const cursor = { head: EMPTY_LOG, counted: 0, seq };
    yield* this.eventsIn(stored, cursor);
    yield* this.events(cursor.seq);
  }

  private async *eventsAfter(cursor: Cursor): AsyncGenerator<HistoryEvent> {
    const { entries, head } = await this.read(cursor.head, cursor.seq, cursor.counted);
    cursor.head = head;
    yield* this.eventsIn(entries, cursor);
  }

  private async *eventsIn(stored: Uint8Array[], cursor: Cursor): AsyncGenerator<HistoryEvent> {
    for await (const { snapshot, events, at } of this.decodeEach(stored)) {
      const before = snapshot?.seq ?? cursor.counted;
      const wanted = numbered(events, at, before).filter(({ seq }) => seq > cursor.seq);
      cursor.counted = before + events.length;
      cursor.seq = Math.max(cursor.seq, cursor.counted);
      yield* this.options.withAllTurns ? wanted : await this.core.runs.shown(this.id, wanted);
    }
  }

  private async read(after: Head, seq: number, counted: number): Promise<Tail> {
    const { runs, store } = this.core;
    if (!RUN_ID.test(this.id)) throw runNotFound(this.id);
    // A follower that has caught up reads little. Another's run was just loaded, to check who may read it.
    const isFirstRead = after.position === 0;
    if (isFirstRead && (runs.peek(this.id)?.seq ?? Infinity) - counted > FEW_EVENTS)
      await this.memory.awaitTurn();
    const tail = await readStored(store.journal, this.log, after, seq);
    if (tail.restarted || tail.head.position === 0) throw runNotFound(this.id);
    if (tail.hasGap) throw await this.explain(missingEntry(this.log, tail));
    return tail;
  }

  /** Empties `stored` as it goes, so that what was read is freed. */
  private async *decodeEach(stored: Uint8Array[]): AsyncGenerator<Entry> {
    let storedBytes = stored.reduce((sum, { length }) => sum + length, 0);
    stored.reverse();
    if (storedBytes > 0) this.memory.hold(storedBytes);
    try {
      for (let bytes = stored.pop(); bytes; bytes = stored.pop()) {
        // The entry before this one still counts, since those who were given it may refer to it until they get the next.
        const entries = await this.decode(bytes);
        this.memory.hold(storedBytes + weigh(entries.map(({ snapshot, events }) => [snapshot, events])));
        storedBytes -= bytes.length;
        yield* entries;
      }
    } finally {
      this.memory.hold(0);
    }
  }

  private async decode(bytes: Uint8Array): Promise<Entry[]> {
    if (hasBlobs(bytes)) await this.memory.awaitTurn();
    try {
      return await decodeStored(this.core.values, bytes);
    } catch (error) {
      throw await this.explain(error);
    }
  }

  /** Entries that expire while they are read take their blobs with them. A whole read tells that from damage, and then throws. */
  private async explain(cause: unknown): Promise<Error> {
    if ((await this.core.runs.entries(this.id)).length === 0) return runNotFound(this.id);
    return new Unavailable(`The history of run ${this.id} changed while it was read. Try again.`, { cause });
  }
}
