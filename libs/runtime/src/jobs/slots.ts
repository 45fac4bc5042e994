import { getHeapStatistics } from 'node:v8';
import { FairQueue, type Waiter } from './fair-queue.ts';

/** Smaller jobs are bounded well enough by their count. */
const LARGE_BYTES = 1024 * 1024;

/** A job that wants a slot. */
export interface Applicant extends Waiter {
  /** What it depends on, and so may hang on: a provider or a tool. */
  readonly dependency: string;
  readonly bytes?: number;
}

/** The small jobs of one dependency, or its large ones. */
interface Bulkhead<T extends Applicant> {
  readonly waiting: FairQueue<T>;
  running: number;
}

/**
 * Decides which of a process's jobs run. They share the slots, but a dependency that has less than an equal share
 * never waits for those that others hold, so one that hangs stops only its own jobs. Large jobs share a budget of bytes.
 */
export class Slots<T extends Applicant> {
  busy = 0;
  private largeBytes = 0;
  private readonly bulkheads = new Map<string, Bulkhead<T>>();

  /** A job's data is in memory several times over while it is parsed and encoded. */
  constructor(
    private readonly count: number,
    private readonly mostBytes = getHeapStatistics().heap_size_limit / 16,
  ) {}

  get waiting(): number {
    let count = 0;
    for (const { waiting } of this.bulkheads.values()) count += waiting.size;
    return count;
  }

  add(job: T): void {
    this.bulkheadOf(job).waiting.add(job);
  }

  /** The job to start now, if any may start. It holds its slot until `free`. `count` may leave some slots unused. */
  take(count = this.count): T | undefined {
    let next: { job: T; bulkhead: Bulkhead<T> } | undefined;
    for (const bulkhead of this.bulkheads.values()) {
      const job = bulkhead.waiting.peek();
      if (job && bulkhead.running < (next?.bulkhead.running ?? Infinity) && this.admits(bulkhead, job, count))
        next = { job, bulkhead };
    }
    if (!next) return undefined;
    next.bulkhead.waiting.serve(next.job);
    this.tally(next.job, 1);
    return next.job;
  }

  free(job: T): void {
    this.tally(job, -1);
    this.dropUnused();
  }

  /** Removes waiting jobs, as `FairQueue.extract` does. */
  extract(select: (flow: readonly T[]) => readonly T[]): T[] {
    const jobs = [...this.bulkheads.values()].flatMap(({ waiting }) => waiting.extract(select));
    this.dropUnused();
    return jobs;
  }

  private admits({ running }: Bulkhead<T>, job: T, count: number): boolean {
    if (running === 0) return true;
    if (isLarge(job) && this.largeBytes + job.bytes > this.mostBytes) return false;
    return this.busy < count || running < Math.floor(count / this.bulkheads.size);
  }

  private tally(job: T, by: 1 | -1): void {
    this.busy += by;
    this.bulkheadOf(job).running += by;
    if (isLarge(job)) this.largeBytes += by * job.bytes;
  }

  private bulkheadOf(job: T): Bulkhead<T> {
    const key = isLarge(job) ? `${job.dependency} (large)` : job.dependency;
    const bulkhead = this.bulkheads.get(key) ?? { waiting: new FairQueue<T>(), running: 0 };
    this.bulkheads.set(key, bulkhead);
    return bulkhead;
  }

  private dropUnused(): void {
    for (const [key, { waiting, running }] of this.bulkheads)
      if (waiting.size + running === 0) this.bulkheads.delete(key);
  }
}

function isLarge(job: Applicant): job is Applicant & { bytes: number } {
  return (job.bytes ?? 0) >= LARGE_BYTES;
}
