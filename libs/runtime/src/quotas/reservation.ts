import { randomUUID } from 'node:crypto';
import { totalTokens, type Outcome } from '@pawl/kernel';
import type { Bid, Clock } from '@pawl/ports';
import type { Limit } from './quota.ts';

const MINUTE_MS = 60_000;
/** A request that has no answer yet is taken to have reached its provider this long after it was sent. */
const TRANSIT_MS = 2000;

/**
 * What one call counts for, from moment to moment. A provider counts a request when it arrives and tokens as late
 * as the answer ends, so each is kept for a minute from the latest moment at which that can have been.
 */
export class Reservation {
  private readonly holder = randomUUID();
  private sentAt?: number;

  constructor(
    private readonly clock: Clock,
    private readonly limits: readonly Limit[],
    private readonly estimate: number,
    private readonly leaseMs: number,
  ) {}

  markSent(): void {
    this.sentAt = this.clock.now();
  }

  /** To be renewed within each lease. What a dead worker held then lapses by itself. */
  whileRunning(): Bid[] {
    const arrivesInMs =
      this.sentAt === undefined ? this.leaseMs : this.sentAt + TRANSIT_MS - this.clock.now();
    return this.bids({
      concurrency: [1, this.leaseMs],
      requestsPerMinute: [1, arrivesInMs + MINUTE_MS],
      tokensPerMinute: [this.estimate, this.leaseMs + MINUTE_MS],
    });
  }

  /** A call that was aborted has no outcome, and counts for its estimate. */
  afterwards(outcome: Outcome<unknown> | undefined): Bid[] {
    if (this.sentAt === undefined) return this.whileRunning().map((bid) => ({ ...bid, forMs: 0 }));
    const rateLimited = outcome?.ok === false && outcome.error.reason === 'rate_limited';
    const unreported = rateLimited ? 0 : this.estimate;
    return this.bids({
      concurrency: [1, 0],
      requestsPerMinute: [1, Math.min(0, this.sentAt + TRANSIT_MS - this.clock.now()) + MINUTE_MS],
      tokensPerMinute: [outcome?.usage ? totalTokens(outcome.usage) : unreported, MINUTE_MS],
    });
  }

  private bids(by: Record<Limit['measure'], [amount: number, forMs: number]>): Bid[] {
    return this.limits.map(({ meter, measure, limit }) => {
      const [amount, forMs] = by[measure];
      return { meter, limit, holder: this.holder, amount, forMs: Math.ceil(forMs) };
    });
  }
}
