import type { ConsumerInfo, JetStreamManager } from '@nats-io/jetstream';
import { least } from '@pawl/kernel';
import { NO_BACKLOG, RELAY_QUEUE, type Backlog, type QueueName } from '@pawl/ports';
import { queueAt } from './addresses.ts';
import { RELAY } from './journal-consumers.ts';
import { INTAKE, jobSubject, JOURNAL, QUEUE_FAMILIES, streamOf } from './streams.ts';
import { nextMessage } from './walk.ts';

/** The jobs of each queue, together with the entries that stand for its direct jobs. The relay is covered if it is expected. */
export async function backlogs(
  manager: JetStreamManager,
  expected: readonly QueueName[],
): Promise<Map<QueueName, Backlog>> {
  const [all, direct] = await Promise.all([
    queuedBacklogs(manager, expected),
    journalBacklogs(manager, expected),
  ]);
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
async function journalBacklogs(
  manager: JetStreamManager,
  expected: readonly QueueName[],
): Promise<[QueueName, Backlog][]> {
  const relayQueue = expected.find((queue) => queue === RELAY_QUEUE);
  const found: [QueueName, Backlog][] = [];
  for await (const consumer of manager.consumers.list(JOURNAL)) {
    const { name, num_pending: waiting, num_ack_pending: inFlight } = consumer;
    const queue = name === RELAY ? relayQueue : queueAt(name);
    if (queue && waiting + inFlight > 0)
      found.push([queue, { waiting, inFlight, oldestAt: await oldestEntryAt(manager, consumer) }]);
  }
  return found;
}

/** A consumer that has acknowledged nothing yet has no floor, and begins where it was told to. */
export async function oldestEntryAt(
  manager: JetStreamManager,
  { config, ack_floor }: ConsumerInfo,
): Promise<number | undefined> {
  const floor = Math.max(ack_floor.stream_seq, (config.opt_start_seq ?? 1) - 1);
  const subjects = config.filter_subjects ?? [config.filter_subject];
  const oldest = await Promise.all(subjects.map((subject) => nextMessage(manager, JOURNAL, floor, subject)));
  return least(...oldest.map((message) => message?.time.getTime()));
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
