import { TransientMap, type Broker, type Clock, type Job, type Lease, type Source } from '@pawl/ports';

/** How many jobs a process holds from one source. It then takes no more from there. */
export const MOST_HELD = 25_000;
const MOST_HELD_BYTES = 32 * 1024 * 1024;
const LARGEST_PULL = 500;

/** The jobs that a consumer has on loan, bounded by count and by bytes for each source. */
export class Holdings<J extends Job> {
  /** Until when each lease is known to hold. */
  private readonly leases = new TransientMap<Lease<J>, number>();
  private readonly jobs = new Tally<Source<J>>();
  private readonly bytes = new Tally<Source<J>>();

  /** Without `leaseMs`, leases never lapse. */
  constructor(
    private readonly ports: { readonly broker: Pick<Broker, 'queues'>; readonly clock: Clock },
    private readonly leaseMs = Infinity,
  ) {}

  /** How many jobs to ask a source for now. */
  roomFor(source: Source<J>): number {
    if (this.bytes.of(source) >= MOST_HELD_BYTES) return 0;
    return Math.min(MOST_HELD - this.jobs.of(source), LARGEST_PULL);
  }

  add(lease: Lease<J>, source: Source<J>): void {
    this.leases.set(lease, this.ports.clock.now() + this.leaseMs);
    this.jobs.add(source, 1);
    this.bytes.add(source, lease.job.body.length);
  }

  delete(lease: Lease<J>, source: Source<J>): void {
    this.leases.delete(lease);
    this.jobs.add(source, -1);
    this.bytes.add(source, -lease.job.body.length);
  }

  /** Whether the job may have gone to another process, while this one was frozen or cut off. */
  mayHaveLapsed(lease: Lease<J>): boolean {
    return (this.leases.get(lease) ?? -Infinity) <= this.ports.clock.now();
  }

  /** An extension gets no answer, so the answer to a later request shows that it has arrived. Never rejects. */
  async extendLeases(): Promise<void> {
    const { broker, clock } = this.ports;
    const leases = this.leases.entries().map(([lease]) => lease);
    const sentAt = clock.now();
    for (const lease of leases) lease.extend();
    if (leases.length === 0 || this.leaseMs === Infinity) return;
    try {
      await broker.queues.holds('reducer.inputs', 'heartbeat');
    } catch {
      return;
    }
    for (const lease of leases) if (!this.mayHaveLapsed(lease)) this.leases.set(lease, sentAt + this.leaseMs);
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
