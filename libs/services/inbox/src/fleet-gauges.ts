import {
  bytesForStarts,
  exhaustedLimit,
  isCompletelyFull,
  sleep,
  type Capacity,
  type StoreLimit,
} from '@pawl/ports';
import { FleetApi, type Core, type FleetQueue } from '@pawl/runtime';
import { gauge, type Reading, type Sample } from '@pawl/telemetry';

/** A roll call may take a second, and a scraper gives up after a few. */
const PATIENCE_MS = 2500;

const COLLECTORS = ['queues', 'index', 'dead_letters', 'store'] as const;
type Collector = (typeof COLLECTORS)[number];

/** The figures of the whole fleet, read from the stores at each scrape. What cannot be read is left out. */
export class FleetGauges {
  private readonly fleet: FleetApi;
  /** Scrapes that overlap share a reading, so they do not pile up on a store that hangs. */
  private readonly underWay = new Map<Collector, Promise<Reading[] | undefined>>();

  constructor(
    private readonly core: ConstructorParameters<typeof FleetApi>[0] & Pick<Core, 'broker' | 'index'>,
  ) {
    this.fleet = new FleetApi(core);
  }

  async read(): Promise<Reading[]> {
    const done = new AbortController();
    const late = sleep(this.core.clock, PATIENCE_MS, done.signal).then(() => undefined);
    const found = await Promise.all(COLLECTORS.map((name) => Promise.race([this.share(name), late])));
    done.abort();
    const up = COLLECTORS.map((collector, at) => ({ labels: { collector }, value: found[at] ? 1 : 0 }));
    return [
      ...found.flatMap((readings) => readings ?? []),
      gauge('pawl_collector_up', '1 if this part of the fleet-wide figures could be read.', up),
    ];
  }

  private share(name: Collector): Promise<Reading[] | undefined> {
    const reading =
      this.underWay.get(name) ??
      this.collect(name)
        // Each store reports its own outages.
        .catch(() => undefined)
        .finally(() => this.underWay.delete(name));
    this.underWay.set(name, reading);
    return reading;
  }

  private async collect(name: Collector): Promise<Reading[]> {
    const { index, broker, clock } = this.core;
    switch (name) {
      case 'queues':
        return queueGauges((await this.fleet.get()).queues, clock.now());
      case 'index': {
        const { tasks, incidents } = await index.counts();
        return [
          gauge(
            'pawl_open_tasks',
            "Tasks that wait for a person, without agents' questions to their starters.",
            tasks,
          ),
          gauge('pawl_incidents', 'Runs that show an incident.', incidents),
        ];
      }
      case 'dead_letters':
        return [gauge('pawl_dead_letters', 'Dead letters that are kept.', await broker.deadLetters.count())];
      case 'store': {
        const [capacity, lossy = []] = await Promise.all([broker.capacity(), broker.lossySettings?.()]);
        return [
          ...capacityGauges(capacity),
          gauge(
            'pawl_store_lossy_settings',
            'Settings under which the store would lose records.',
            lossy.length,
          ),
        ];
      }
    }
  }
}

function capacityGauges(capacity: Capacity): Reading[] {
  const { limits, refusesWrites } = capacity;
  const each = (value: (limit: StoreLimit) => number): Sample[] =>
    limits.map((limit) => ({ labels: { limit: limit.name }, value: Math.round(value(limit)) }));
  const refusesStarts = refusesWrites || exhaustedLimit(capacity) !== undefined;
  return [
    gauge(
      'pawl_store_used_bytes',
      'What counts against a limit of the store.',
      each(({ usedBytes }) => usedBytes),
    ),
    gauge(
      'pawl_store_limit_bytes',
      'A limit of the store.',
      each(({ limitBytes }) => limitBytes),
    ),
    gauge(
      'pawl_store_bytes_for_starts',
      'What is left of a limit until starts are refused.',
      each((limit) => Math.max(bytesForStarts(limit), 0)),
    ),
    gauge('pawl_store_refuses_starts', '1 while the store has no room for new runs.', Number(refusesStarts)),
    gauge(
      'pawl_store_refuses_writes',
      '1 while the store is completely full.',
      Number(isCompletelyFull(capacity)),
    ),
  ];
}

function queueGauges(queues: readonly FleetQueue[], now: number): Reading[] {
  const each = (value: (queue: FleetQueue) => number, labels?: Sample['labels']): Sample[] =>
    queues.map((queue) => ({ labels: { queue: queue.name, ...labels }, value: value(queue) }));
  return [
    gauge('pawl_queue_jobs', 'Jobs in a queue.', [
      ...each(({ waiting }) => waiting, { state: 'waiting' }),
      ...each(({ inFlight }) => inFlight, { state: 'in_flight' }),
    ]),
    gauge(
      'pawl_queue_throttled_jobs',
      'Jobs that wait for a quota, and not for a worker.',
      each(({ throttled }) => throttled),
    ),
    gauge('pawl_queue_demand', 'Jobs that workers could be doing now.', each(demandOf)),
    gauge(
      'pawl_queue_oldest_age_seconds',
      "How long ago a queue's oldest job was queued.",
      each(({ oldestAt }) => (oldestAt ? Math.max(now - Date.parse(oldestAt), 0) / 1000 : 0)),
    ),
    gauge(
      'pawl_queue_workers',
      "Processes that take a queue's jobs.",
      each(({ workers }) => workers),
    ),
  ];
}

/** A pool that is scaled to nothing would never find that its quota has room again. */
function demandOf({ waiting, inFlight, throttled }: FleetQueue): number {
  const jobs = waiting + inFlight;
  return Math.max(jobs - throttled, Math.min(jobs, 1));
}
