import type { Clock } from '@pawl/ports';

/** With no more jobs waiting than this, every slot is used. */
const SHORT_LINE = 64;
const LEAST = 6;
const SAMPLE_MS = 25;
/** The share of the time that a busy loop works. */
const BUSY = 0.8;

/**
 * How many slots to use for jobs that mostly need the processor. Once the event loop is busy, more jobs at once finish
 * little more, and make each job, however urgent, wait for all the others at every step. So while a long line waits,
 * the limit halves if the loop is busy, and grows again if it is not.
 */
export class AdaptiveLimit {
  private limit: number;
  private sample = { at: -Infinity, idleMs: 0 };

  constructor(
    private readonly clock: Clock,
    private readonly slots: number,
  ) {
    this.limit = slots;
  }

  current(waiting: number): number {
    const { clock, slots } = this;
    if (waiting <= SHORT_LINE || !clock.idleMs) return slots;
    const elapsedMs = clock.now() - this.sample.at;
    if (Math.abs(elapsedMs) >= SAMPLE_MS) {
      const idleMs = clock.idleMs();
      const isBusy = 1 - (idleMs - this.sample.idleMs) / elapsedMs > BUSY;
      this.limit = Math.min(slots, isBusy ? Math.max(LEAST, Math.floor(this.limit / 2)) : this.limit + 1);
      this.sample = { at: clock.now(), idleMs };
    }
    return this.limit;
  }
}
