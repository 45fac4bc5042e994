import { sameJson, type Event, type Json } from '@pawl/kernel';
import { EMPTY_LOG, ownerOf, Unavailable, type Head } from '@pawl/ports';
import { decodeEntry, encodeEntry } from '@pawl/protocol';
import type { Store } from './ledger.ts';

/**
 * One small value that processes change by compare-and-set. Each entry of its log holds the whole value, so a read
 * takes only the last, and the others can be trimmed.
 */
export class Register<Value extends object> {
  constructor(
    private readonly store: Store,
    readonly log: string,
    private readonly initial: Value,
  ) {}

  async read(): Promise<{ value: Value; head: Head }> {
    const { journal, values } = this.store;
    const { entries, head } = await journal.read(this.log, EMPTY_LOG, () => true);
    const last = entries.at(-1);
    const entry = last && (await decodeEntry<Event<'value.set', Value>>(values, last));
    return { value: entry?.events[0]?.data ?? this.initial, head };
  }

  /** Stores a value if `head` is still the head, and says whether it did. */
  async write(head: Head, value: Value): Promise<boolean> {
    const { journal, values, clock } = this.store;
    const entry = { at: clock.now(), input: { type: 'set' }, events: [{ type: 'value.set', data: value }] };
    const bytes = await encodeEntry(values, ownerOf(this.log), entry);
    return (await journal.commit(this.log, head, bytes, [])) !== undefined;
  }

  /** Gives the value that holds afterwards. `change` runs again whenever another writer came first. */
  async update(change: (value: Value) => Value): Promise<Value> {
    for (let refused: Head | undefined; ;) {
      const { value, head } = await this.read();
      if (head.sequence === refused?.sequence)
        throw new Unavailable(`An entry of ${this.log} was turned down, and no other is there yet.`);
      const next = change(value);
      if (sameJson(next as Json, value as Json) || (await this.write(head, next))) return next;
      refused = head;
    }
  }
}
