import type { ConsumerInfo, JetStreamManager } from '@nats-io/jetstream';
import { NO_BACKLOG, type Backlog, type QueueName } from '@pawl/broker';
import { INTAKE, jobSubject, QUEUE_FAMILIES, streamOf } from './streams.ts';
import { nextMessage } from './walk.ts';

export async function backlogs(
  manager: JetStreamManager,
  expected: readonly QueueName[],
): Promise<Map<QueueName, Backlog>> {
  const consumers = new Map(
    (await Promise.all(QUEUE_FAMILIES.map((each) => consumersOf(manager, each)))).flat(),
  );
  const busy = [...consumers].filter(([, info]) => info.num_pending + info.num_ack_pending > 0);
  const measured = [...new Set([...expected, ...busy.map(([queue]) => queue)])].map(async (queue) => {
    const [stream, filter] = [streamOf(queue), jobSubject(queue, '>')];
    const consumer = consumers.get(queue);
    // Each job has a subject of its own. Listing them is the only way to count a lane that has no consumer yet.
    const count = async (): Promise<number> =>
      Object.keys((await manager.streams.info(stream, { subjects_filter: filter })).state.subjects ?? {})
        .length;
    return [queue, await measure(manager, { stream, filter, consumer, count })] as const;
  });
  return new Map(await Promise.all(measured));
}

export async function intakeBacklog(manager: JetStreamManager): Promise<Backlog> {
  const [consumer] = await manager.consumers.list(INTAKE).next();
  const count = async (): Promise<number> => (await manager.streams.info(INTAKE)).state.messages;
  return measure(manager, { stream: INTAKE, filter: '>', consumer, count });
}

interface Lane {
  readonly stream: string;
  readonly filter: string;
  /** Absent until the first pull. */
  readonly consumer: ConsumerInfo | undefined;
  readonly count: () => Promise<number>;
}

async function measure(
  manager: JetStreamManager,
  { stream, filter, consumer, count }: Lane,
): Promise<Backlog> {
  if (consumer && consumer.num_pending + consumer.num_ack_pending === 0) return NO_BACKLOG;
  const oldest = await nextMessage(manager, stream, 0, filter);
  if (!oldest) return NO_BACKLOG;
  return {
    waiting: consumer?.num_pending ?? (await count()),
    inFlight: consumer?.num_ack_pending ?? 0,
    oldestAt: oldest.time.getTime(),
  };
}

async function consumersOf(
  manager: JetStreamManager,
  family: QueueName,
): Promise<[QueueName, ConsumerInfo][]> {
  const found: [QueueName, ConsumerInfo][] = [];
  for await (const consumer of manager.consumers.list(streamOf(family)))
    found.push([family.replace(/\..*/, `.${consumer.name}`) as QueueName, consumer]);
  return found;
}
