import { LEAST_NOTICE_MS, Unavailable } from '@pawl/ports';
import type { Core } from '@pawl/runtime';
import type { Milestone } from './expiry-scanner.ts';

const INDEX_RETRY_MS = 10_000;

/** The last trace of an expired log. A notice goes only once the index has heard of it, or its run would stay listed. */
export class Notices {
  private readonly old: Milestone[] = [];
  private unheard = false;

  constructor(private readonly core: Pick<Core, 'broker' | 'clock' | 'indexer'>) {}

  /** Says that new notices may have been written. */
  written(): void {
    this.unheard = true;
  }

  /** Takes a notice that is older than the retention. */
  add(notice: Milestone): void {
    this.old.push(notice);
  }

  /** Updates the index, deletes the notices that can go, and says when to come again. */
  async tidy(signal: AbortSignal): Promise<number> {
    const { broker, clock } = this.core;
    if (!this.unheard && this.due() > clock.now()) return this.due();
    if (!(await this.updateIndex(signal))) return clock.now() + INDEX_RETRY_MS;

    this.unheard = false;
    for (let notice; (notice = this.old[0]) && this.due() <= clock.now(); this.old.shift()) {
      signal.throwIfAborted();
      await broker.journal.erase(notice.log, signal);
      await broker.journal.forget(notice.sequence);
    }
    return this.due();
  }

  private due(): number {
    return (this.old[0]?.at ?? Infinity) + LEAST_NOTICE_MS;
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
