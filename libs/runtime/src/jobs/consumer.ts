import { setMaxListeners } from 'node:events';
import { messageOf } from '@pawl/kernel';
import {
  backoffMs,
  every,
  sleep,
  TransientMap,
  Unavailable,
  type Job,
  type Lease,
  type Source,
} from '@pawl/ports';
import { runNamedBy } from '@pawl/protocol';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Core } from '../core.ts';
import { isHopeless } from './failures.ts';
import { MOST_POSTPONED, Postponed, type Wait } from './postponed.ts';

/** Resolves when the job is done. The signal aborts when the process must stop without it. */
export type Handler<J extends Job = Job> = (job: J, signal: AbortSignal) => Promise<void>;

/** Where a kind of job comes from, and how many of them one process takes at a time. */
export interface Feed<J extends Job = Job> {
  readonly sources: readonly Source<J>[];
  readonly slots: number;
  /** The sources whose jobs are entries of the journal. Such a job never becomes a dead letter. */
  readonly journalSources?: readonly Source<J>[];
  /** How many of the jobs in hand wait for a quota, by queue. */
  readonly throttled?: () => Record<string, number>;
}

const HEARTBEATS_PER_LEASE = 3;

/** Takes jobs while it has free slots, keeps their leases alive, and acknowledges each only after its handler. */
export class Consumer<J extends Job = Job> {
  private readonly pulling = new AbortController();
  private readonly held = new TransientMap<Lease<J>, { done: Promise<void>; abort: AbortController }>();
  /** The jobs that are held without a slot, and how many of them each source gave. */
  private readonly postponed = new Set<Lease<J>>();
  private readonly postponedFrom = new Map<Source<J>, number>();
  private readonly limit: LimitFunction;
  private readonly pumps: Promise<void>[];
  private readonly stopHeartbeat: () => void;
  private waitingForSlot: (() => void)[] = [];

  constructor(
    private readonly core: Pick<Core, 'broker' | 'clock' | 'log' | 'settings' | 'metrics'>,
    readonly feed: Feed<J>,
    private readonly handle: Handler<J>,
  ) {
    // Several sources may each answer a pull for the same free slots. The extra jobs wait here, with live leases.
    this.limit = pLimit(feed.slots);
    this.stopHeartbeat = every(core.clock, (core.settings.leaseSeconds * 1000) / HEARTBEATS_PER_LEASE, () => {
      for (const [lease] of this.held.entries()) lease.extend();
    });
    setMaxListeners(Infinity, this.pulling.signal);
    this.pumps = feed.sources.map((source) => this.pump(source));
  }

  /** How many of its slots hold a job. */
  get busy(): number {
    return Math.min(this.held.size - this.postponed.size, this.feed.slots);
  }

  /** Takes no more jobs, lets those in hand finish within the grace period, and hands back the rest. */
  async stop(graceMs: number): Promise<void> {
    this.pulling.abort();
    this.wakePumps();
    await Promise.all(this.pumps);
    for (const lease of this.postponed) this.held.get(lease)?.abort.abort();

    const abortAll = (): void => this.held.entries().forEach(([, { abort }]) => abort.abort());
    const cancel = this.core.clock.after(graceMs, abortAll);
    if (graceMs === 0) abortAll();
    await Promise.all(this.held.entries().map(([, { done }]) => done));
    cancel();
    this.stopHeartbeat();
  }

  private async pump(source: Source<J>): Promise<void> {
    const { signal } = this.pulling;
    while (!signal.aborted) {
      const free = Math.min(
        this.feed.slots - this.busy,
        MOST_POSTPONED - (this.postponedFrom.get(source) ?? 0),
      );
      try {
        if (free <= 0) await new Promise<void>((resolve) => this.waitingForSlot.push(resolve));
        else for await (const lease of source.pull(free, signal)) this.take(lease, source);
      } catch (error) {
        // The broker reports its own outages.
        if (!(error instanceof Unavailable)) this.report(error, source, 'Cannot pull jobs.');
        await sleep(this.core.clock, backoffMs(1), signal);
      }
    }
  }

  private take(lease: Lease<J>, source: Source<J>): void {
    if (lease.job.deliveries > 1) this.core.metrics.redeliveries.of(source.name).add();
    const abort = new AbortController();
    const done = this.see(lease, source, abort.signal).finally(() => {
      this.held.delete(lease);
      this.wakePumps();
    });
    this.held.set(lease, { done, abort });
  }

  /** Handles a job, and again each time that it has been postponed. One that waits at a stop goes back at once. */
  private async see(lease: Lease<J>, source: Source<J>, signal: AbortSignal): Promise<void> {
    const work = (): Promise<Wait | undefined> => this.work(lease, source, signal);
    let wait = await this.limit(work);
    while (wait) {
      if (!this.pulling.signal.aborted) await this.setAside(lease, source, wait.over(signal));
      const next = await (this.pulling.signal.aborted ? work() : this.limit(work));
      if (!next) wait.leave();
      wait = next;
    }
  }

  private async setAside(lease: Lease<J>, source: Source<J>, until: Promise<void>): Promise<void> {
    const count = (by: number): unknown =>
      this.postponedFrom.set(source, (this.postponedFrom.get(source) ?? 0) + by);
    this.postponed.add(lease);
    count(1);
    this.wakePumps();
    await until;
    this.postponed.delete(lease);
    count(-1);
  }

  private async work(lease: Lease<J>, source: Source<J>, signal: AbortSignal): Promise<Wait | undefined> {
    if (this.pulling.signal.aborted) {
      // No job is handed back sooner, or a pull that is ending would get it.
      await Promise.all(this.pumps);
      lease.release(0);
      return undefined;
    }
    try {
      await this.handleOrBury(lease.job, source, signal);
      lease.ack();
    } catch (error) {
      if (error instanceof Postponed) return error.wait;
      if (!signal.aborted)
        this.report(error, source, 'A job failed, and will be delivered again.', lease.job);
      const pause = backoffMs(lease.job.deliveries);
      lease.release(signal.aborted ? 0 : pause);
    }
    return undefined;
  }

  private async handleOrBury(job: J, source: Source<J>, signal: AbortSignal): Promise<void> {
    try {
      await this.handle(job, signal);
    } catch (error) {
      if (signal.aborted || this.feed.journalSources?.includes(source) || !isHopeless(error, job))
        throw error;
      await this.core.broker.deadLetters.add({
        source: job.subject ?? source.name,
        reason: messageOf(error),
        body: job.body,
      });
      this.report(error, source, 'A job cannot be done, and is now a dead letter.', job);
    }
  }

  private wakePumps(): void {
    for (const wake of this.waitingForSlot) wake();
    this.waitingForSlot = [];
  }

  private report(error: unknown, source: Source<J>, message: string, job?: J): void {
    const about = job && runNamedBy(job.body);
    this.core.log.warn(
      { queue: source.name, ...(about && { runId: about }), error: messageOf(error) },
      message,
    );
  }
}
