import type { Core } from '../core.ts';
import { knownQueues } from '../jobs/known-queues.ts';

/** How long a count of the queues is relied on. */
export const RECOUNT_MS = 250;

/** Room for one start. To be closed once the start is in a queue, or has failed. */
export interface Room {
  close(): void;
}

/** Keeps new runs out while the queues that runs wait on hold `most` jobs. */
export class BacklogBound {
  private jobs = 0;
  private countedAt = -Infinity;
  private counting?: Promise<void>;
  /** `uncounted` admitted starts may be missing from the last count, and `open` of those are not yet in a queue. */
  private uncounted = 0;
  private open = 0;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'registry' | 'clock'>,
    readonly most: number,
  ) {}

  /** Gives nothing while the backlog is full. */
  async enter(): Promise<Room | undefined> {
    const stale = Math.abs(this.core.clock.now() - this.countedAt) >= RECOUNT_MS;
    // Starts that have arrived since the count may be over already.
    if (stale || (this.isFull && this.uncounted > this.open))
      await (this.counting ??= this.count().finally(() => (this.counting = undefined)));
    if (this.isFull) return undefined;
    this.uncounted++;
    this.open++;
    return { close: () => (this.open -= 1) };
  }

  private get isFull(): boolean {
    return this.jobs + this.uncounted >= this.most;
  }

  private async count(): Promise<void> {
    const { broker, registry, clock } = this.core;
    const arrived = this.uncounted - this.open;
    const backlogs = await broker.queues.backlogs(knownQueues(await registry.list()));
    // A webhook that is down holds up no run.
    const ofRuns = [...backlogs].filter(([queue]) => !queue.startsWith('inbox.'));
    this.jobs = ofRuns.reduce((sum, [, { waiting, inFlight }]) => sum + waiting + inFlight, 0);
    this.uncounted -= arrived;
    this.countedAt = clock.now();
  }
}
