import { once } from 'node:events';
import type { Broker, Clock, Dispatch, QueueName } from '@pawl/ports';

/** Changes nothing. SQLite writes in order, so once this is written, every earlier acknowledgement is too. */
const BARRIER: Dispatch = { kind: 'timer', key: 'barrier' };

/**
 * Knows when nothing more can happen by itself. Services act only for a job or a due timer, and hand on
 * what follows before they let go of it. So all is still when no timer is due and every job left is parked.
 */
export class Activity {
  /** Every job that the queues may still hold. */
  private readonly jobs = new Map<string, { readonly queue: QueueName; readonly key: string }>();
  private readonly timers = new Map<string, number>();
  private parked = 0;
  private requests = 0;
  private failure?: { readonly error: unknown };
  private changes = 0;
  /** Shared by all who wait, until the next change. */
  private verdict?: Promise<boolean>;
  private waiting: (() => void)[] = [];

  constructor(
    private readonly broker: Broker,
    private readonly clock: Clock,
  ) {}

  /** Takes note of what the broker has accepted. */
  dispatched(dispatches: readonly Dispatch[]): void {
    for (const dispatch of dispatches) {
      if (dispatch.kind === 'job') this.jobs.set(`${dispatch.queue} ${dispatch.key}`, dispatch);
      if (dispatch.kind !== 'timer') continue;
      if (dispatch.dueAt === undefined) this.timers.delete(dispatch.key);
      else this.timers.set(dispatch.key, dispatch.dueAt);
    }
    this.changed();
  }

  changed(): void {
    this.changes++;
    this.verdict = undefined;
    for (const wake of this.waiting.splice(0)) wake();
  }

  /** Holds the calling job, without counting it as work, and rejects when the signal aborts. */
  async park(signal: AbortSignal): Promise<never> {
    signal.throwIfAborted();
    this.parked++;
    // At the abort itself: from then on, the job has its acknowledgement to make.
    signal.addEventListener('abort', () => this.unpark());
    this.changed();
    await once(signal, 'abort');
    throw signal.reason;
  }

  /** From now on, every wait rejects with the first such error. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.changed();
  }

  /** When the earliest timer is due. `Infinity` if there is none. */
  nextDue(): number {
    return [...this.timers.values()].reduce((earliest, dueAt) => Math.min(earliest, dueAt), Infinity);
  }

  /** Makes a request of the services, and resolves once all is still again. */
  async afterRequest<T>(request: () => Promise<T>): Promise<T> {
    this.throwIfFailed();
    this.requests++;
    this.changed();
    const answer = request().finally(() => {
      this.requests--;
      this.changed();
    });
    const [answered] = await Promise.all([answer, this.whenStill(() => undefined)]);
    return answered;
  }

  /** Calls `act` at a moment when all is still. */
  async whenStill<T>(act: () => T): Promise<T> {
    for (;;) {
      this.throwIfFailed();
      const seen = this.changes;
      const busy = this.requests > 0 || (await (this.verdict ??= this.holdsWork(seen)));
      if (this.changes !== seen) continue;
      if (!busy && this.nextDue() > this.clock.now()) return act();
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
  }

  /** The answer counts only if nothing has changed since `seen`. */
  private async holdsWork(seen: number): Promise<boolean> {
    await this.broker.dispatch([BARRIER]);
    if (this.changes !== seen) return true;

    let held = 0;
    for (const [name, { queue, key }] of this.jobs) {
      const holds = await this.broker.queues.holds(queue, key);
      if (this.changes !== seen) return true;
      if (!holds) this.jobs.delete(name);
      else if (++held > this.parked) return true;
    }
    return false;
  }

  private unpark(): void {
    this.parked--;
    this.changed();
  }

  private throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }
}
