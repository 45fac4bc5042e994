import { setTimeout as sleep } from 'node:timers/promises';
import { JetStreamApiCodes, type ConsumerInfo, type JetStreamManager } from '@nats-io/jetstream';
import type { QueueName } from '@pawl/broker';
import { hasCode } from './errors.ts';
import { QUEUE_FAMILIES, streamOf } from './streams.ts';

export interface QueueSurvey {
  readonly name: QueueName;
  /** Whether some process asks it for jobs. One whose slots are all held by long calls does not. */
  readonly pulled: boolean;
  readonly waiting: number;
  readonly onLoan: number;
}

const SECOND_LOOK_MS = 300;

/** A process that is busy, or between two pulls, has none open. So a queue without one is looked at twice. */
export async function surveyQueues(manager: JetStreamManager): Promise<QueueSurvey[]> {
  const first = await consumers(manager);
  const allOpen = [...first.values()].every(({ num_waiting }) => num_waiting > 0);
  const second = allOpen ? first : await sleep(SECOND_LOOK_MS).then(() => consumers(manager));
  return [...second].map(([name, now]) => {
    const then = first.get(name) ?? now;
    const moved = now.delivered.consumer_seq > then.delivered.consumer_seq;
    const pulled = moved || then.num_waiting > 0 || now.num_waiting > 0;
    return { name, pulled, waiting: now.num_pending, onLoan: now.num_ack_pending };
  });
}

async function consumers(manager: JetStreamManager): Promise<Map<QueueName, ConsumerInfo>> {
  const found = new Map<QueueName, ConsumerInfo>();
  for (const family of QUEUE_FAMILIES) {
    try {
      for await (const consumer of manager.consumers.list(streamOf(family)))
        found.set(family.replace(/\..*/, `.${consumer.name}`) as QueueName, consumer);
    } catch (error) {
      if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
    }
  }
  return found;
}
