import { TransientSet, type Job, type Lease, type Source } from '@pawl/ports';

/** How many jobs a process holds from one source. It then takes no more from there. */
export const MOST_HELD = 25_000;
const MOST_HELD_BYTES = 32 * 1024 * 1024;
const LARGEST_PULL = 500;

/** The jobs that a consumer has on loan, bounded by count and by bytes for each source. */
export class Holdings<J extends Job> {
  private readonly leases = new TransientSet<Lease<J>>();
  private readonly jobs = new Tally<Source<J>>();
  private readonly bytes = new Tally<Source<J>>();

  /** How many jobs to ask a source for now. */
  roomFor(source: Source<J>): number {
    if (this.bytes.of(source) >= MOST_HELD_BYTES) return 0;
    return Math.min(MOST_HELD - this.jobs.of(source), LARGEST_PULL);
  }

  add(lease: Lease<J>, source: Source<J>): void {
    this.leases.add(lease);
    this.jobs.add(source, 1);
    this.bytes.add(source, lease.job.body.length);
  }

  delete(lease: Lease<J>, source: Source<J>): void {
    this.leases.delete(lease);
    this.jobs.add(source, -1);
    this.bytes.add(source, -lease.job.body.length);
  }

  extendLeases(): void {
    for (const lease of this.leases.values()) lease.extend();
  }
}

/** A count for each key. */
export class Tally<Key> {
  readonly counts = new Map<Key, number>();

  of(key: Key): number {
    return this.counts.get(key) ?? 0;
  }

  add(key: Key, amount: number): void {
    this.counts.set(key, this.of(key) + amount);
  }
}
