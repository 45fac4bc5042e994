import { messageOf } from '@pawl/kernel';
import { Unavailable, type Bid, type Charge, type SharedMeters, type Ticket } from '@pawl/ports';
import type { Presence } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { rollCall } from '../observability/roll-call.ts';
import { LocalMeters } from './local-meters.ts';

const REFILL_TOPIC = 'quota.refill';

/** How long a count of the workers is relied on during an outage. */
const WORKER_COUNT_MS = 20_000;
const REFILL_BATCH = 500;

/**
 * The fleet's meters as one worker sees them. It keeps its own charges too: they are what it holds to its share
 * of each limit while the shared meters are down, and what it puts back when they have lost anything.
 */
export class FleetMeters {
  private readonly own: LocalMeters;
  /** The epoch in which the shared meters are known to have all of this worker's charges. */
  private syncedIn?: string;
  private down = false;
  private refilling?: Promise<void>;
  private lastRollCall?: { readonly at: number; readonly present: Promise<Presence[]> };

  constructor(private readonly core: Pick<Core, 'broker' | 'clock' | 'log' | 'meters'>) {
    this.own = new LocalMeters(core.clock);
  }

  /** As `Meters.take`, for a call on this queue. */
  async take(queue: string, ticket: Ticket, bids: readonly Bid[]): Promise<number> {
    if (!this.core.meters) return this.own.take(ticket, bids);
    const wait = await this.askShared((shared) => shared.take(ticket, bids));
    if (wait === 0) await this.own.amend(bids);
    if (wait !== undefined) return wait;

    const workers = await this.workersOn(queue);
    const shares = bids.map((bid) => ({ ...bid, limit: Math.max(1, Math.floor(bid.limit / workers)) }));
    return this.own.take(ticket, shares);
  }

  async amend(charges: readonly Charge[]): Promise<boolean> {
    const awaited = await this.own.amend(charges);
    return (await this.askShared((shared) => shared.amend(charges))) ?? awaited;
  }

  /** Puts this worker's charges back whenever the shared meters may lack them, until the returned function is called. */
  listen(): () => void {
    const { broker, log, meters } = this.core;
    if (!meters) return () => undefined;
    const check = (): void =>
      void this.askShared((shared) => shared.amend([])).catch((error: unknown) =>
        log.warn({ error: messageOf(error) }, 'Cannot keep count of a quota.'),
      );
    const stops = [broker.listen(REFILL_TOPIC, check), meters.onReconnect(check)];
    check();
    return () => stops.forEach((stop) => stop());
  }

  /** Gives nothing during an outage. */
  private async askShared<T>(ask: (shared: SharedMeters) => Promise<T>): Promise<T | undefined> {
    const { meters: shared, log } = this.core;
    if (!shared) return undefined;
    try {
      if (this.down) await this.refill(shared);
      const answer = await ask(shared);
      if (shared.epoch !== this.syncedIn) await this.refill(shared);
      return answer;
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      if (!this.down)
        log.warn({}, 'Quotas cannot be shared for now. This worker keeps to its share of each.');
      this.down = true;
      return undefined;
    }
  }

  private refill(shared: SharedMeters): Promise<void> {
    return (this.refilling ??= this.restoreCharges(shared).finally(() => (this.refilling = undefined)));
  }

  private async restoreCharges(shared: SharedMeters): Promise<void> {
    await shared.amend([]);
    const { epoch } = shared;
    const charges = this.own.charges();
    // All are sent at once, so that no later change to a charge is overtaken by its old value.
    const batches = Array.from({ length: Math.ceil(charges.length / REFILL_BATCH) }, (_, index) =>
      shared.amend(charges.slice(index * REFILL_BATCH, (index + 1) * REFILL_BATCH)),
    );
    await Promise.all(batches);
    this.syncedIn = epoch;
    this.down = false;
    // The other workers must restore their charges too, and an idle one would not notice the loss by itself.
    await this.core.broker.dispatch([{ kind: 'signal', topic: REFILL_TOPIC }]).catch(() => undefined);
  }

  private async workersOn(queue: string): Promise<number> {
    const now = this.core.clock.now();
    if (!this.lastRollCall || now - this.lastRollCall.at > WORKER_COUNT_MS)
      this.lastRollCall = { at: now, present: this.count() };
    return Math.max(
      1,
      (await this.lastRollCall.present).filter(({ queues }) => queues.includes(queue)).length,
    );
  }

  private async count(): Promise<Presence[]> {
    try {
      return await rollCall(this.core, { enough: () => false });
    } catch (error) {
      this.lastRollCall = undefined;
      throw error;
    }
  }
}
