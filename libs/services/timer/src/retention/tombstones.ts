import { LEAST_TOMBSTONE_MS, Unavailable } from '@pawl/ports';
import type { Core } from '@pawl/runtime';
import type { Milestone } from './expiry-scanner.ts';
import { sideBySide } from './side-by-side.ts';

const INDEX_RETRY_MS = 10_000;

/** The last trace of an expired log. A tombstone goes only once the index has heard of it, or its run would stay listed. */
export class Tombstones {
  private readonly old = new Set<Milestone>();
  private isIndexBehind = false;

  constructor(private readonly core: Pick<Core, 'broker' | 'clock' | 'indexer'>) {}

  /** Says that new tombstones may have been written. */
  expectNew(): void {
    this.isIndexBehind = true;
  }

  /** Takes a tombstone that is older than the retention. */
  add(tombstone: Milestone): void {
    this.old.add(tombstone);
  }

  /** Updates the index, deletes the tombstones that can go, and says when to come again. */
  async deleteDue(signal: AbortSignal): Promise<number> {
    const { broker, clock } = this.core;
    if (!this.isIndexBehind && this.nextDueAt() > clock.now()) return this.nextDueAt();
    if (!(await this.updateIndex(signal))) return clock.now() + INDEX_RETRY_MS;

    this.isIndexBehind = false;
    const due = [...this.old].filter(({ at }) => at + LEAST_TOMBSTONE_MS <= clock.now());
    await sideBySide(due, async (tombstone) => {
      signal.throwIfAborted();
      await broker.journal.erase(tombstone.log, signal);
      await broker.journal.forget(tombstone.sequence);
      this.old.delete(tombstone);
    });
    return this.nextDueAt();
  }

  private nextDueAt(): number {
    const [oldest] = this.old;
    return (oldest?.at ?? Infinity) + LEAST_TOMBSTONE_MS;
  }

  /** False while the index is down, which must not keep runs from expiring. */
  private async updateIndex(signal: AbortSignal): Promise<boolean> {
    try {
      while (!(await this.core.indexer.catchUp(1))) signal.throwIfAborted();
      return true;
    } catch (error) {
      if (error instanceof Unavailable) return false;
      throw error;
    }
  }
}
