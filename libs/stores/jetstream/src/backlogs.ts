import type { ConsumerInfo, JetStreamManager } from '@nats-io/jetstream';
import { least } from '@pawl/kernel';
import { NO_BACKLOG, type Backlog, type QueueName } from '@pawl/ports';
import { addressOf, queueAt, subjectsAt } from './addresses.ts';
import { INTAKE, jobSubject, JOURNAL, QUEUE_FAMILIES, streamOf } from './streams.ts';
import { nextMessage } from './walk.ts';

/** The jobs of each queue, together with the entries that stand for its direct jobs. */
export async function backlogs(
  manager: JetStreamManager,
  expected: readonly QueueName[],
): Promise<Map<QueueName, Backlog>> {
  const [all, direct] = await Promise.all([queuedBacklogs(manager, expected), directBacklogs(manager)]);
  for (const [queue, { waiting, inFlight, oldestAt }] of direct) {
    const queued = all.get(queue) ?? NO_BACKLOG;
    all.set(queue, {
      waiting: queued.waiting + waiting,
      inFlight: queued.inFlight + inFlight,
      oldestAt: least(queued.oldestAt, oldestAt),
    });
  }
  return all;
}

/** Entries stay after their jobs are done, so only those above a consumer's floor count. */
async function directBacklogs(manager: JetStreamManager): Promise<[QueueName, Backlog][]> {
  const found: [QueueName, Backlog][] = [];
  for await (const { name, num_pending, num_ack_pending, ack_floor } of manager.consumers.list(JOURNAL)) {
    const queue = queueAt(name);
    if (!queue || num_pending + num_ack_pending === 0) continue;
    const oldest = await nextMessage(manager, JOURNAL, ack_floor.stream_seq, subjectsAt(addressOf(queue)));
    found.push([
      queue,
      { waiting: num_pending, inFlight: num_ack_pending, oldestAt: oldest?.time.getTime() },
    ]);
  }
  return found;
}

async function queuedBacklogs(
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
