import { setMaxListeners } from 'node:events';
import { messageOf } from '@pawl/kernel';
import {
  backoffMs,
  every,
  sleep,
  TransientSet,
  Unavailable,
  type CallerEnvelope,
  type Job,
  type Lease,
  type Source,
} from '@pawl/ports';
import { runNamedBy, type Scheduling } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { AdaptiveLimit } from './adaptive-limit.ts';
import { isHopeless } from './failures.ts';
import { Holdings } from './holdings.ts';
import { Postponed, type Wait } from './postponed.ts';
import { Slots, type Applicant } from './slots.ts';
import { WorkStealing } from './work-stealing.ts';

/** Resolves when the job is done. The signal aborts when the process must stop without it. */
export type Handler<J extends Job = Job> = (job: J, signal: AbortSignal) => Promise<void>;

/** Where a kind of job comes from, and how many of them one process works on at a time. */
export interface Feed<J extends Job = Job> {
  readonly sources: readonly Source<J>[];
  readonly slots: number;
  /** With this, jobs are read ahead of the free slots, and take turns. Without it they run in the queue's order. */
  schedulingOf?(job: J): Scheduling;
  /** Its jobs wait for nothing but the processor and the store, so under load fewer of them run at once. */
  readonly isCpuBound?: boolean;
  /** The sources whose jobs are entries of the journal. Such a job never becomes a dead letter. */
  readonly journalSources?: readonly Source<J>[];
  /** For jobs from callers: what a dead letter keeps beside the body. */
  envelopeOf?(job: J): Promise<CallerEnvelope>;
  /** How many of the jobs in hand wait for a quota, by queue. */
  readonly throttled?: () => Record<string, number>;
}

/** A job in hand. It waits for a slot, runs, or is postponed. */
interface HeldJob<J extends Job> extends Applicant {
  readonly lease: Lease<J>;
  readonly source: Source<J>;
  /** What it was last postponed for. */
  readonly wait?: Wait;
}

const HEARTBEATS_PER_LEASE = 3;

/** Takes jobs, keeps their leases alive, runs each when it has a slot, and acknowledges it only after its handler. */
export class Consumer<J extends Job = Job> {
  private readonly pulling = new AbortController();
  private readonly holdings: Holdings<J>;
  private readonly limit?: AdaptiveLimit;
  private readonly slots: Slots<HeldJob<J>>;
  /** The jobs that run or are postponed. */
  private readonly underWay = new TransientSet<{ done: Promise<void>; abort: AbortController }>();
  /** Each ends the wait of a postponed job. */
  private readonly waits = new TransientSet<AbortController>();
  private readonly pumps: Promise<void>[];
  private readonly stopHeartbeat: () => void;
  /** Only where jobs are read ahead, and there may be other replicas. */
  private readonly stealing?: WorkStealing;
  private readonly waitingForRoom: (() => void)[] = [];
  private arrivals = 0;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'clock' | 'log' | 'settings' | 'metrics' | 'readAhead'>,
    readonly feed: Feed<J>,
    private readonly handle: Handler<J>,
  ) {
    this.slots = new Slots(feed.slots);
    if (feed.isCpuBound) this.limit = new AdaptiveLimit(core.clock, feed.slots);
    const leaseMs = core.settings.leaseSeconds * 1000;
    // A store without a relay belongs to one process.
    const mayHaveReplicas = core.broker.relay !== undefined;
    this.holdings = new Holdings(core, mayHaveReplicas ? leaseMs : undefined);
    this.stopHeartbeat = every(
      core.clock,
      leaseMs / HEARTBEATS_PER_LEASE,
      () => void this.holdings.extendLeases(),
    );
    if (feed.schedulingOf && mayHaveReplicas) this.stealing = this.shareWithReplicas();
    setMaxListeners(Infinity, this.pulling.signal);
    this.pumps = feed.sources.map((source) => this.pump(source));
  }

  /** How many jobs it works on. */
  get busy(): number {
    return this.slots.busy;
  }

  /** Takes no more jobs, lets those that run finish within the grace period, and hands back the rest. */
  async stop(graceMs: number): Promise<void> {
    this.pulling.abort();
    this.wakePumps();
    this.stealing?.stop();
    for (const wait of this.waits.values()) wait.abort();
    await this.handBackAll();

    const abortAll = (): void => this.underWay.values().forEach(({ abort }) => abort.abort());
    const cancel = this.core.clock.after(graceMs, abortAll);
    if (graceMs === 0) abortAll();
    await Promise.all(this.underWay.values().map(({ done }) => done));
    cancel();
    this.stopHeartbeat();
  }

  private async pump(source: Source<J>): Promise<void> {
    const { signal } = this.pulling;
    while (!signal.aborted) {
      const room = Math.min(
        this.holdings.roomFor(source),
        this.feed.schedulingOf ? Infinity : this.feed.slots - this.busy,
      );
      try {
        if (room <= 0) await new Promise<void>((resolve) => this.waitingForRoom.push(resolve));
        else for await (const lease of source.pull(room, signal)) this.receive(lease, source);
      } catch (error) {
        // The broker reports its own outages.
        if (!(error instanceof Unavailable)) this.report(error, source, 'Cannot pull jobs.');
        await sleep(this.core.clock, backoffMs(1), signal);
      }
    }
  }

  private receive(lease: Lease<J>, source: Source<J>): void {
    if (lease.job.deliveries > 1) this.core.metrics.redeliveries.of(source.name).add();
    this.holdings.add(lease, source);
    const { tool, priority, tenant, urgent, bytes } = this.feed.schedulingOf?.(lease.job) ?? {};
    const dependency = tool ?? source.name;
    this.enqueue({ lease, source, dependency, priority, tenant, urgent, bytes, since: this.arrivals++ });
  }

  private enqueue(held: HeldJob<J>): void {
    this.core.readAhead.add(held.source.name, 1);
    this.slots.add(held);
    this.fillSlots();
    if (!this.pulling.signal.aborted && this.core.readAhead.of(held.source.name) > 0)
      this.stealing?.offerSoon();
  }

  private fillSlots(): void {
    if (this.pulling.signal.aborted) return;
    const count = this.limit?.current(this.slots.waiting);
    for (let held = this.slots.take(count); held; held = this.slots.take(count)) {
      this.core.readAhead.add(held.source.name, -1);
      const abort = new AbortController();
      const work = { abort, done: this.run(held, abort.signal).finally(() => this.underWay.delete(work)) };
      this.underWay.add(work);
    }
  }

  /** Gives a job one turn. If it is postponed, it gets its next ahead of the others, since it has waited already. */
  private async run(held: HeldJob<J>, signal: AbortSignal): Promise<void> {
    const wait = await this.work(held, signal);
    this.slots.free(held);
    if (!wait) this.letGo(held);
    this.fillSlots();
    this.wakePumps();
    if (wait) await this.postpone({ ...held, wait, urgent: true }, wait);
  }

  private async postpone(held: HeldJob<J>, wait: Wait): Promise<void> {
    const waiting = new AbortController();
    this.waits.add(waiting);
    if (!this.pulling.signal.aborted) await wait.over(waiting.signal);
    this.waits.delete(waiting);
    this.enqueue(held);
    if (this.pulling.signal.aborted) await this.handBackAll();
  }

  /** No job is handed back before the pulls have ended, or one of them would get it. */
  private async handBackAll(): Promise<void> {
    await Promise.all(this.pumps);
    this.handBack((waiting) => waiting);
  }

  private async work({ lease, source }: HeldJob<J>, signal: AbortSignal): Promise<Wait | undefined> {
    // The broker delivers it again, if it has not already.
    if (this.holdings.mayHaveLapsed(lease)) return undefined;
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
        envelope: await this.feed.envelopeOf?.(job),
      });
      this.report(error, source, 'A job cannot be done, and is now a dead letter.', job);
    }
  }

  private shareWithReplicas(): WorkStealing {
    return new WorkStealing(this.core, [...new Set(this.feed.sources.map(({ name }) => name))], {
      hasSurplus: (queue) => this.core.readAhead.of(queue) > 0,
      hasFreeSlot: () => this.busy < this.feed.slots,
      shed: (queue) =>
        this.handBack((waiting) => {
          const movable = waiting.filter(({ source, wait }) => source.name === queue && !wait);
          const half = movable.slice(Math.floor(movable.length / 2));
          this.core.metrics.jobsShared.of(queue).add(half.length);
          return half;
        }),
    });
  }

  private handBack(select: (waiting: readonly HeldJob<J>[]) => readonly HeldJob<J>[]): void {
    for (const held of this.slots.extract(select)) {
      this.core.readAhead.add(held.source.name, -1);
      if (!this.holdings.mayHaveLapsed(held.lease)) held.lease.release(0);
      this.letGo(held);
    }
    this.wakePumps();
  }

  private letGo({ lease, source, wait }: HeldJob<J>): void {
    wait?.leave();
    this.holdings.delete(lease, source);
  }

  private wakePumps(): void {
    for (const wake of this.waitingForRoom.splice(0)) wake();
  }

  private report(error: unknown, source: Source<J>, message: string, job?: J): void {
    const about = job && runNamedBy(job.body);
    this.core.log.warn(
      { queue: source.name, ...(about && { runId: about }), error: messageOf(error) },
      message,
    );
  }
}
