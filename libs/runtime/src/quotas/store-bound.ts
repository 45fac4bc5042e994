import { bytesForStarts, exhaustedLimit, Unavailable, type Capacity } from '@pawl/ports';
import type { Core } from '../core.ts';
import type { Room } from './backlog-bound.ts';

/** How long a measure of the store is relied on. */
const REMEASURE_MS = 1000;
/** A run stores more than its input, so the store is measured again well before the inputs alone would fill it. */
const INPUT_GROWTH = 8;
/** With this much left for starts, one need not wait for a new measure. */
const AMPLE_BYTES = 256 * 1024 * 1024;

/** Keeps new runs out while the store has only the room that those which have begun need to end and expire. */
export class StoreBound {
  private capacity?: Capacity;
  private measuredAt = -Infinity;
  private measuring?: Promise<void>;
  /** Inputs of `unmeasuredBytes` may be missing from the last measure, and `openBytes` of those are not yet stored. */
  private unmeasuredBytes = 0;
  private openBytes = 0;
  private wasFull = false;

  constructor(private readonly core: Pick<Core, 'broker' | 'clock' | 'log'>) {}

  /** Gives room for an input of about this size, or else the name of the limit that has none. */
  async enter(bytes: number): Promise<Room | string> {
    const isStale = Math.abs(this.core.clock.now() - this.measuredAt) >= REMEASURE_MS;
    const left = this.bytesLeft() - this.unmeasuredBytes * INPUT_GROWTH;
    if (isStale || (left <= 0 && this.unmeasuredBytes > this.openBytes)) {
      this.measuring ??= this.measure().finally(() => (this.measuring = undefined));
      if (left < AMPLE_BYTES) await this.measuring;
    }
    const limit = this.fullLimit(this.unmeasuredBytes);
    if (limit !== undefined) return limit;
    this.unmeasuredBytes += bytes;
    this.openBytes += bytes;
    return { close: () => (this.openBytes -= bytes) };
  }

  private bytesLeft(): number {
    if (!this.capacity || this.fullLimit() !== undefined) return 0;
    return Math.min(...this.capacity.limits.filter(({ holdsInputs }) => holdsInputs).map(bytesForStarts));
  }

  private fullLimit(arrivingBytes = 0): string | undefined {
    const { capacity } = this;
    if (!capacity) return undefined;
    return exhaustedLimit(capacity, arrivingBytes)?.name ?? (capacity.refusesWrites ? 'unknown' : undefined);
  }

  /** Never rejects. If the store does not say, the last measure stands, and a start meets the outage itself. */
  private async measure(): Promise<void> {
    const { broker, clock, log } = this.core;
    const stored = this.unmeasuredBytes - this.openBytes;
    try {
      this.capacity = await broker.capacity();
      this.unmeasuredBytes -= stored;
    } catch (error) {
      if (!(error instanceof Unavailable))
        log.warn({ error: String(error) }, 'The store cannot be measured.');
    }
    this.measuredAt = clock.now();

    const limit = this.fullLimit();
    if (limit !== undefined && !this.wasFull)
      log.error({ limit }, 'The store is nearly full, so no run is started.');
    if (limit === undefined && this.wasFull) log.info({}, 'The store has room for new runs again.');
    this.wasFull = limit !== undefined;
  }
}
