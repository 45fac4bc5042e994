import {
  LONGEST_REFUSAL_MS,
  TICKET_MS,
  type Bid,
  type Charge,
  type Clock,
  type Meters,
  type Ticket,
} from '@pawl/ports';

interface Held {
  readonly holder: string;
  readonly amount: number;
  readonly until: number;
}

class Meter {
  used = 0;
  /** The first to expire comes first. */
  readonly charges: Held[] = [];
  readonly line = new Map<string, { since: number; need: number; until: number }>();
  private readonly byHolder = new Map<string, Held>();

  put(charge: Held): void {
    const old = this.byHolder.get(charge.holder);
    if (old) this.forget(this.charges.splice(this.charges.lastIndexOf(old), 1));
    this.charges.splice(this.charges.findLastIndex(({ until }) => until <= charge.until) + 1, 0, charge);
    this.byHolder.set(charge.holder, charge);
    this.used += charge.amount;
  }

  expire(now: number): void {
    const live = this.charges.findIndex(({ until }) => until > now);
    this.forget(this.charges.splice(0, live < 0 ? Infinity : live));
    for (const [id, { until }] of this.line) if (until <= now) this.line.delete(id);
  }

  reservedAheadOf({ id, since }: Ticket): number {
    return [...this.line]
      .filter(([other, its]) => other !== id && (its.since < since || (its.since === since && other < id)))
      .reduce((kept, [, { need }]) => kept + need, 0);
  }

  /** When this much will have expired. */
  freedAt(amount: number): number {
    let freed = 0;
    return this.charges.find((charge) => (freed += charge.amount) >= amount)?.until ?? Infinity;
  }

  private forget(charges: readonly Held[]): void {
    for (const { holder, amount } of charges) {
      this.byHolder.delete(holder);
      this.used -= amount;
    }
  }
}

/** Meters in this process's memory: all that embedded mode needs, and a worker's own record on the mesh. */
export class LocalMeters implements Meters {
  private readonly meters = new Map<string, Meter>();
  /** Each tenant may have meters, so the empty ones are dropped whenever there are this many. */
  private sweepAt = 64;

  constructor(private readonly clock: Clock) {}

  async take(ticket: Ticket, bids: readonly Bid[]): Promise<number> {
    const now = this.clock.now();
    let wait = 0;
    for (const { meter: name, amount, limit } of bids) {
      const meter = this.current(name, now);
      const need = Math.min(amount, limit);
      const shortfall = meter.used + meter.reservedAheadOf(ticket) + need - limit;
      if (shortfall > 0) {
        wait = Math.max(wait, Math.min(meter.freedAt(shortfall) - now, LONGEST_REFUSAL_MS));
        meter.line.set(ticket.id, { since: ticket.since, need, until: now + TICKET_MS });
      } else meter.line.delete(ticket.id);
    }
    if (wait === 0) await this.amend(bids);
    return wait;
  }

  amend(charges: readonly Charge[]): Promise<boolean> {
    const now = this.clock.now();
    if (this.meters.size >= this.sweepAt) this.dropEmpty(now);
    for (const { meter, holder, amount, forMs } of charges)
      this.current(meter, now).put({ holder, amount, until: now + forMs });
    return Promise.resolve(charges.some(({ meter }) => this.current(meter, now).line.size > 0));
  }

  /** Every charge that still counts, with the time that it has left. */
  charges(): Charge[] {
    const now = this.clock.now();
    return [...this.meters.keys()].flatMap((meter) =>
      this.current(meter, now).charges.map(({ until, ...charge }) => ({
        ...charge,
        meter,
        forMs: until - now,
      })),
    );
  }

  private dropEmpty(now: number): void {
    for (const [name, meter] of this.meters) {
      meter.expire(now);
      if (meter.charges.length + meter.line.size === 0) this.meters.delete(name);
    }
    this.sweepAt = Math.max(this.sweepAt, 2 * this.meters.size);
  }

  private current(name: string, now: number): Meter {
    const meter = this.meters.get(name) ?? new Meter();
    this.meters.set(name, meter);
    meter.expire(now);
    return meter;
  }
}
