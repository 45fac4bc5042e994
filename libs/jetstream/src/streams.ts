import { randomUUID } from 'node:crypto';
import {
  DiscardPolicy,
  JetStreamApiCodes,
  RetentionPolicy,
  type JetStreamManager,
  type StreamConfig,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { LEAST_NOTICE_MS, type QueueName } from '@pawl/broker';
import { RUN_TYPES } from '@pawl/kernel';
import { cancelSubject, messageSubject, resultSubject, RESULTS_STREAM, startSubject } from '@pawl/protocol';
import { hasCode } from './errors.ts';

export const JOURNAL = 'PAWL_JOURNAL';
export const TIMERS = 'PAWL_TIMERS';
export const BLOBS = 'PAWL_BLOBS';
export const INTAKE = 'PAWL_INTAKE';
export const DEAD_LETTERS = 'PAWL_DEAD_LETTERS';

export const journalSubject = (log: string): string => `pawl.journal.${log}`;
export const jobSubject = (queue: string, key: string): string => `pawl.queue.${queue}.${key}`;
export const timerSubject = (key: string): string => `pawl.timer.${key}`;
export const blobSubject = (key: string): string => `pawl.blob.${key}`;
export const signalSubject = (topic: string): string => `pawl.signal.${topic}`;
export const DEAD_LETTER_SUBJECT = 'pawl.dead-letter';

/** A stream for each service, so that one service's backlog never slows another's consumers. */
export function streamOf(queue: QueueName): string {
  return `PAWL_${queue.slice(0, queue.indexOf('.')).toUpperCase()}`;
}

type Wanted = Pick<StreamConfig, 'name' | 'subjects'> & Partial<StreamConfig>;

/** A subject is a key, and a second message under it is turned down while the first is there. */
const KEYED = { max_msgs_per_subject: 1, discard: DiscardPolicy.New, discard_new_per_subject: true };

export const QUEUE_FAMILIES = ['reducer.inputs', 'inbox.*', 'model.*', 'tool.*'] as const;

export function wantedStreams(): Wanted[] {
  const queues = QUEUE_FAMILIES.map((queue) => ({
    name: streamOf(queue),
    subjects: [jobSubject(queue, '>')],
    retention: RetentionPolicy.Workqueue,
    ...KEYED,
  }));
  const intake = RUN_TYPES.flatMap((type) =>
    [undefined, '*'].flatMap((caller) => [startSubject(type, caller), cancelSubject(type, caller)]),
  );
  return [
    // The description tells this journal from any other that an index may have been built from.
    {
      name: JOURNAL,
      subjects: [journalSubject('>')],
      description: randomUUID(),
      duplicate_window: nanos(LEAST_NOTICE_MS),
    },
    ...queues,
    { name: TIMERS, subjects: [timerSubject('>')], max_msgs_per_subject: 1 },
    { name: BLOBS, subjects: [blobSubject('>')], max_msgs_per_subject: 1 },
    {
      name: INTAKE,
      subjects: [...intake, messageSubject(), messageSubject('*')],
      retention: RetentionPolicy.Workqueue,
    },
    {
      name: RESULTS_STREAM,
      subjects: RUN_TYPES.map((type) => resultSubject({ type, id: '>' })),
      max_msgs_per_subject: 1,
    },
    { name: DEAD_LETTERS, subjects: [DEAD_LETTER_SUBJECT] },
  ];
}

/**
 * Creates the streams that are missing, and gives the journal's id. An existing stream keeps its settings.
 * It may throw when another service does the same at that moment; the next attempt then finds its work.
 */
export async function ensureStreams(manager: JetStreamManager, replicas: number): Promise<string> {
  for (const wanted of wantedStreams()) {
    try {
      const { config } = await manager.streams.info(wanted.name);
      const subjects = [...new Set([...config.subjects, ...wanted.subjects])];
      if (subjects.length > config.subjects.length) await manager.streams.update(wanted.name, { subjects });
    } catch (error) {
      if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
      await manager.streams.add({ ...wanted, num_replicas: replicas });
    }
  }
  return (await manager.streams.info(JOURNAL)).config.description ?? JOURNAL;
}
