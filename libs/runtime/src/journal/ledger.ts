import type { Entry, Event } from '@pawl/kernel';
import {
  EMPTY_LOG,
  ownerOf,
  Unavailable,
  type Clock,
  type Dispatch,
  type Head,
  type Journal,
  type Listing,
  type Tail,
} from '@pawl/ports';
import { encodeEntry, weigh, type Values } from '@pawl/protocol';
import { KeyedMutex } from '../keyed-mutex.ts';
import { FoldCache } from './fold-cache.ts';
import { decodeStored, firstPosition, missingEntry, readStored } from './stored-entries.ts';

export interface Store {
  readonly journal: Journal;
  readonly values: Values;
  readonly clock: Clock;
}

/** One kind of log, and how its entries fold. */
export interface LogDefinition<State, E extends Event> {
  readonly kind: string;
  readonly initial: State;
  fold(state: State, entry: Entry<E>): State;
  /** Whether a log in this state moves no more, so that the cache need not make room for it. */
  hasEnded?(state: State): boolean;
}

/** An entry to append, and what must follow from it. */
export interface Change<State, E extends Event> {
  /** Entries of another log, which this one begins with. They are stored in the same append. */
  readonly prefix?: readonly Entry<E>[];
  readonly snapshot?: Entry['snapshot'];
  readonly input: unknown;
  readonly events: readonly E[];
  /** `weight` is about how many bytes the log holds. */
  consequences?(
    after: State,
    weight: number,
  ): Promise<{ dispatches: readonly Dispatch[]; listing?: Listing }>;
}

export interface Update<State, E extends Event> {
  readonly before: State;
  readonly state: State;
  readonly at: number;
  /** Empty when nothing was appended. Then `state` is known to be current. */
  readonly events: readonly E[];
}

export interface Folded<State> {
  readonly state: State;
  readonly head: Head;
  readonly weight: number;
}

/** Folds logs and appends to them. Its cache only saves time: the expected-head append decides every race. */
export class Ledger<State, E extends Event = Event> {
  private readonly cache: FoldCache<Folded<State>>;
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly store: Store,
    private readonly book: LogDefinition<State, E>,
  ) {
    this.cache = new FoldCache(store.clock);
  }

  /** The current state. */
  async load(id: string): Promise<State> {
    return (await this.current(id)).state;
  }

  /** The current state, and the head that it was folded to. */
  current(id: string): Promise<Folded<State>> {
    return this.catchUp(id, this.known(id));
  }

  /** The last state that this process saw, which may be old, or of a log that has since expired. */
  peek(id: string): State {
    return this.known(id).state;
  }

  /**
   * Decides on the current state and appends. `decide` runs again whenever another writer came first.
   * A log that is `likelyNew` is not read until an append to it as an empty one has been turned down.
   */
  update(
    id: string,
    decide: (state: State, at: number, head: Head) => Change<State, E> | Promise<Change<State, E>>,
    { likelyNew = false } = {},
  ): Promise<Update<State, E>> {
    return this.mutex.run(id, async () => {
      let known = this.cache.get(id) ?? (likelyNew ? this.blank() : await this.current(id));
      for (;;) {
        const at = this.store.clock.now();
        const change = await decide(known.state, at, known.head);
        const next = change.events.length > 0 ? await this.append(id, known, change, at) : undefined;
        if (next) return { before: known.state, state: next.state, at, events: change.events };

        const current = await this.catchUp(id, known);
        if (current === known) {
          if (change.events.length === 0) return { before: known.state, state: known.state, at, events: [] };
          throw new Unavailable(`An entry of ${this.logOf(id)} was turned down, and no other is there yet.`);
        }
        known = current;
      }
    });
  }

  /** The entries that `readStored` gives, decoded. */
  async read(id: string, after: Head, seq = Infinity): Promise<Tail<Entry<E>>> {
    const { journal, values } = this.store;
    const log = this.logOf(id);
    const tail = await readStored(journal, log, after, seq);
    const entries: Entry<E>[] = [];
    try {
      if (tail.hasGap) throw missingEntry(log, tail);
      for (const bytes of tail.entries) entries.push(...(await decodeStored<E>(values, bytes)));
    } catch (error) {
      // Entries that expire while they are read take their blobs with them.
      const expired =
        (await journal.read(log, tail.head)).restarted ||
        firstPosition(await readStored(journal, log, after, seq)) !== firstPosition(tail);
      if (expired) return this.read(id, after, seq);
      throw error;
    }
    return { entries, head: tail.head, restarted: tail.restarted };
  }

  private async append(
    id: string,
    known: Folded<State>,
    change: Change<State, E>,
    at: number,
  ): Promise<Folded<State> | undefined> {
    const { snapshot, prefix, input, events } = change;
    const entry = { at, snapshot, input, events };
    const folded = this.fold(known, [...(prefix ?? []), entry]);
    const { dispatches = [], listing } = (await change.consequences?.(folded.state, folded.weight)) ?? {};
    const bytes = await encodeEntry(
      this.store.values,
      ownerOf(this.logOf(id)),
      { ...entry, prefix },
      listing,
    );
    const head = await this.store.journal.commit(this.logOf(id), known.head, bytes, dispatches);
    return head && this.remember(id, { ...folded, head });
  }

  private async catchUp(id: string, known: Folded<State>): Promise<Folded<State>> {
    const { entries, head, restarted } = await this.read(id, known.head);
    if (head.sequence === known.head.sequence) return known;
    if (restarted) this.cache.delete(id);
    return this.remember(id, { ...this.fold(restarted ? this.blank() : known, entries), head });
  }

  private fold(known: Folded<State>, entries: readonly Entry<E>[]): Folded<State> {
    return {
      head: known.head,
      state: entries.reduce((state, entry) => this.book.fold(state, entry), known.state),
      weight: entries.reduce(
        (weight, { snapshot, events }) => (snapshot ? weigh(snapshot) : weight) + weigh(events),
        known.weight,
      ),
    };
  }

  private known(id: string): Folded<State> {
    return this.cache.get(id) ?? this.blank();
  }

  private blank(): Folded<State> {
    return { state: this.book.initial, head: EMPTY_LOG, weight: 0 };
  }

  private remember(id: string, folded: Folded<State>): Folded<State> {
    const { position, sequence } = folded.head;
    if (position > 0 && sequence > this.known(id).head.sequence)
      this.cache.set(id, folded, { hasEnded: this.book.hasEnded?.(folded.state) });
    return folded;
  }

  private logOf(id: string): string {
    return `${this.book.kind}.${id}`;
  }
}
