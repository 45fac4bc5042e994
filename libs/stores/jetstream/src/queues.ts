import { JetStreamApiCodes } from '@nats-io/jetstream';
import type { Backlog, QueueName, Queues, Source } from '@pawl/ports';
import { backlogs } from './backlogs.ts';
import type { Connection } from './connection.ts';
import { ensureConsumer } from './consumers.ts';
import { hasCode } from './errors.ts';
import { lastSequenceOf } from './peek.ts';
import { ConsumerSource } from './source.ts';
import { isStray } from './strays.ts';
import { jobSubject, streamOf } from './streams.ts';
import { walk } from './walk.ts';

export class JetStreamQueues implements Queues {
  constructor(
    private readonly connection: Connection,
    private readonly leaseSeconds: number,
  ) {}

  source(queue: QueueName): Source {
    const { leaseSeconds } = this;
    const [stream, durable] = [streamOf(queue), consumerOf(queue)];
    return new ConsumerSource(this.connection, {
      name: queue,
      stream,
      durable,
      leaseSeconds,
      async prepare({ manager }) {
        await ensureConsumer(manager, stream, durable, leaseSeconds, () => ({
          filter_subject: jobSubject(queue, '>'),
        }));
        return true;
      },
      jobOf: (message, { deliveries }) => (isStray(message) ? undefined : { body: message.data, deliveries }),
    });
  }

  async *find(queue: QueueName, pattern: string): AsyncGenerator<{ body: Uint8Array; sequence: number }> {
    for await (const { data, seq } of walk(this.connection, streamOf(queue), 0, jobSubject(queue, pattern)))
      if (!isStray({ data })) yield { body: data, sequence: seq };
  }

  takenThrough(queue: QueueName): Promise<number> {
    return this.connection.use(async ({ manager }) => {
      try {
        return (await manager.consumers.info(streamOf(queue), consumerOf(queue))).delivered.stream_seq;
      } catch (error) {
        if (hasCode(error, JetStreamApiCodes.ConsumerNotFound)) return 0;
        throw error;
      }
    });
  }

  backlogs(expected: readonly QueueName[]): Promise<Map<QueueName, Backlog>> {
    return this.connection.use(({ manager }) => backlogs(manager, expected));
  }

  holds(queue: QueueName, key: string): Promise<boolean> {
    return this.connection.use(async (session) => {
      const [stream, subject] = [streamOf(queue), jobSubject(queue, key)];
      if ((await lastSequenceOf(session, stream, subject)) === 0) return false;
      const held = await session.manager.streams.getMessage(stream, { last_by_subj: subject });
      return held !== null && !isStray(held);
    });
  }
}

function consumerOf(queue: QueueName): string {
  return queue.slice(queue.indexOf('.') + 1);
}
