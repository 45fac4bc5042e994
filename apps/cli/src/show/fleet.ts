import type { Fleet } from '@pawl/client';
import { table } from '../terminal/text.ts';

export type Queue = Fleet['queues'][number];

/** The command that starts a worker for this queue, and for no other provider or namespace. */
export function serveCommand({ service, lane }: Queue): string {
  if (service === 'model' && lane) return `pawl serve model --providers ${lane}`;
  if (service === 'tool' && lane) return `pawl serve tool --namespaces ${lane}`;
  return `pawl serve ${service}`;
}

/** Why a job may be slow to leave this queue, which is one of `all`. */
export function describeLoad(queue: Queue, all: readonly Queue[]): string {
  const { workers, waiting, inFlight, throttled } = queue;
  if (all.some((each) => each.name === 'reducer.inputs' && each.workers === 0))
    return 'no reducer is running. Start "pawl serve reducer", or "pawl dev" for every service';
  if (workers === 0) return `no worker takes its jobs. Start one: ${serveCommand(queue)}`;
  return `workers ${workers}, waiting ${waiting}, in flight ${inFlight}, throttled ${throttled}`;
}

export function describeFleet({ processes, queues }: Fleet): string {
  const unserved = queues.filter(({ workers, waiting, inFlight }) => workers === 0 && waiting + inFlight > 0);
  return [
    table([
      ['HOST', 'VERSION', 'STARTED', 'SERVICES'],
      ...processes.map(({ host, version, startedAt, services, busy }) => [
        host,
        version,
        startedAt,
        services.join(' ') + (busy ? ' (busy)' : ''),
      ]),
    ]),
    table([
      ['QUEUE', 'WORKERS', 'WAITING', 'IN FLIGHT', 'THROTTLED', 'OLDEST'],
      ...queues.map(({ name, workers, waiting, inFlight, throttled, oldestAt = '-' }) => [
        name,
        ...[workers, waiting, inFlight, throttled].map(String),
        oldestAt,
      ]),
    ]),
    ...unserved.map((queue) => `${queue.name}: ${describeLoad(queue, queues)}`),
  ].join('\n\n');
}
