import { iso } from '@pawl/kernel';
import { RELAY_QUEUE, type Backlog, type QueueName } from '@pawl/ports';
import type { Presence } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { MOST_HELD } from '../jobs/holdings.ts';
import { knownQueues } from '../jobs/known-queues.ts';
import { rollCall, type LiveProcess } from '../observability/roll-call.ts';
import { requireBroker } from '../require-broker.ts';
import { TASK_EVENTS_QUEUE } from '../runs/task-events.ts';

export interface FleetQueue extends Omit<Backlog, 'oldestAt'> {
  readonly name: string;
  readonly service: string;
  /** The provider, tool namespace or webhook that it is for. */
  readonly lane?: string;
  /** The processes that take its jobs, whether or not they have a free slot. */
  readonly workers: number;
  /** How many of its jobs, waiting or in flight, wait for a quota and not for a worker. */
  readonly throttled: number;
  readonly oldestAt?: string;
}

export interface Fleet {
  /** Oldest first. */
  readonly processes: readonly Omit<LiveProcess, 'throttled' | 'readAhead'>[];
  /** By name. */
  readonly queues: readonly FleetQueue[];
}

/** The queues that are a whole service's, and no lane's. */
const SERVICE_QUEUES: readonly QueueName[] = ['reducer.inputs', 'inbox.commands', TASK_EVENTS_QUEUE];

/** The time that a process gets to answer when it is not expected to. */
const NEWCOMERS_MS = 200;

/** Who is at work, and what waits for them. */
export class FleetApi {
  /** The processes that were found last time. */
  private expected?: readonly string[];
  private underWay?: Promise<Fleet>;

  constructor(private readonly core: Pick<BaseCore, 'broker' | 'callers' | 'clock' | 'registry'>) {}

  /** Callers that overlap share one look. */
  get(): Promise<Fleet> {
    return (this.underWay ??= this.look().finally(() => (this.underWay = undefined)));
  }

  private async look(): Promise<Fleet> {
    const core = requireBroker(this.core, "the fleet's queues");
    const { broker, callers, registry } = core;
    const [processes, tools] = await Promise.all([this.processes(core), registry.list()]);
    const served = processes.flatMap(({ queues }) => queues);
    const backlogs = await broker.queues.backlogs([
      ...SERVICE_QUEUES,
      ...(broker.relay ? ([RELAY_QUEUE] as const) : []),
      ...knownQueues(tools),
      ...(served.filter((name) => name !== callers?.intake.name) as QueueName[]),
    ]);

    const view = (name: string, { oldestAt, ...counts }: Backlog): Omit<FleetQueue, 'service'> => ({
      name,
      workers: served.filter((each) => each === name).length,
      ...countsOf(name, counts, processes),
      oldestAt: oldestAt === undefined ? undefined : iso(oldestAt),
    });
    const queues = [...backlogs].map(([name, backlog]) => ({ ...view(name, backlog), ...placeOf(name) }));
    if (callers) queues.push({ ...view(callers.intake.name, await callers.backlog()), service: 'reducer' });
    return {
      processes: processes.map(({ throttled: _, readAhead: __, ...process }) => process),
      queues: queues.sort((a, b) => a.name.localeCompare(b.name, 'en')),
    };
  }

  private async processes(core: Parameters<typeof rollCall>[0]): Promise<LiveProcess[]> {
    const { expected } = this;
    const present = await rollCall(core, {
      leastMs: NEWCOMERS_MS,
      enough: (answers) =>
        expected !== undefined &&
        answers.length >= expected.length &&
        expected.every((id) => answers.some((answer) => answer.id === id)),
    });
    this.expected = present.map(({ id }) => id);
    return present.sort((a, b) => (a.startedAt + a.id).localeCompare(b.startedAt + b.id, 'en'));
  }
}

/** A job that a worker has read ahead is on loan for the broker, but it still waits. */
function countsOf(
  name: string,
  { waiting, inFlight }: Backlog,
  processes: readonly Presence[],
): Pick<FleetQueue, 'waiting' | 'inFlight' | 'throttled'> {
  const workers = processes.filter(({ queues }) => queues.includes(name));
  const total = (kind: 'throttled' | 'readAhead'): number =>
    workers.reduce((sum, worker) => sum + (worker[kind]?.[name] ?? 0), 0);
  const held = Math.min(inFlight, total('throttled'));
  const readAhead = Math.min(inFlight - held, total('readAhead'));
  // Once every worker holds all the throttled jobs that it can, those still queued wait behind them.
  const areFull = held > 0 && workers.every(({ throttled }) => (throttled?.[name] ?? 0) >= MOST_HELD - 1);
  return {
    waiting: waiting + readAhead,
    inFlight: inFlight - readAhead,
    throttled: areFull ? held + waiting : held,
  };
}

function placeOf(name: QueueName): Pick<FleetQueue, 'service' | 'lane'> {
  const dot = name.indexOf('.');
  return {
    service: name.slice(0, dot),
    lane: name === RELAY_QUEUE || SERVICE_QUEUES.includes(name) ? undefined : name.slice(dot + 1),
  };
}
