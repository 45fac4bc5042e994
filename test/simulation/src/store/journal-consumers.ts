import type { Dispatch, QueueName } from '@pawl/ports';
import type { Faults } from '../engine/faults.ts';
import type { JournalStore } from './journal-store.ts';
import { Queue, type Message } from './queue.ts';

export const RELAY = 'relay';

/** Who must act on an entry: the relay, or the workers of the one call that the entry stands for. */
export type Address = typeof RELAY | QueueName;

/** A durable consumer of the journal. It delivers each entry at its address until that is acknowledged. */
export class JournalConsumer {
  /** The entries that are not yet acknowledged. Each has its sequence as its key. */
  readonly queue: Queue;
  isLost = false;
  private readonly outboxes = new Map<number, readonly Dispatch[]>();
  private savedFloor = 0;

  constructor(
    faults: Faults,
    private readonly journal: JournalStore,
  ) {
    this.queue = new Queue(faults);
  }

  add(sequence: number, dispatches: readonly Dispatch[]): void {
    this.outboxes.set(sequence, dispatches);
    if (!this.isLost) this.queue.add(String(sequence), new Uint8Array());
  }

  outboxOf({ key }: Message): readonly Dispatch[] {
    return this.outboxes.get(Number(key)) ?? [];
  }

  /** Whether it has acknowledged all of its entries up to this one. */
  hasPassed(sequence: number): boolean {
    return !this.isLost && this.unacknowledged().every((other) => other > sequence);
  }

  /** Whether this entry is one of its own that it may still deliver. */
  needs(sequence: number): boolean {
    return this.outboxes.has(sequence) && !this.hasPassed(sequence);
  }

  /** An entry that has been deleted is not delivered again. */
  dropDeleted(): void {
    for (const message of this.queue.messages.values())
      if (!this.journal.stream.has(Number(message.key))) this.queue.remove(message);
  }

  lose(): void {
    this.isLost = true;
    this.queue.clear();
  }

  /** A lost consumer begins again at its saved floor, and counts each entry's deliveries from 1. Then the floor is saved. */
  maintain(): void {
    const sequences = [...this.outboxes.keys()].filter((sequence) => sequence > this.savedFloor);
    if (this.isLost) {
      this.isLost = false;
      for (const sequence of sequences)
        if (this.journal.stream.has(sequence)) this.queue.add(String(sequence), new Uint8Array());
    }
    this.savedFloor = sequences.findLast((sequence) => this.hasPassed(sequence)) ?? this.savedFloor;
  }

  private unacknowledged(): number[] {
    return [...this.queue.messages.keys()].map(Number);
  }
}
