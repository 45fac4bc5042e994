import type { Backlog, QueueName, Queues, Source } from '@pawl/broker';
import { backlogs } from './backlogs.ts';
import type { Connection } from './connection.ts';
import { ConsumerSource } from './source.ts';
import { jobSubject, streamOf } from './streams.ts';
import { isStray } from './strays.ts';
import { walk } from './walk.ts';

export class JetStreamQueues implements Queues {
  constructor(
    private readonly connection: Connection,
    private readonly leaseSeconds: number,
  ) {}

  source(queue: QueueName): Source {
    return new ConsumerSource(this.connection, {
      name: queue,
      stream: streamOf(queue),
      durable: queue.slice(queue.indexOf('.') + 1),
      filter: jobSubject(queue, '>'),
      leaseSeconds: this.leaseSeconds,
      jobOf: ({ data, info }) => ({ body: data, deliveries: info.deliveryCount }),
    });
  }

  async *find(queue: QueueName, pattern: string): AsyncGenerator<{ body: Uint8Array }> {
    for await (const { data } of walk(this.connection, streamOf(queue), 0, jobSubject(queue, pattern)))
      if (!isStray({ data })) yield { body: data };
  }

  backlogs(expected: readonly QueueName[]): Promise<Map<QueueName, Backlog>> {
    return this.connection.use(({ manager }) => backlogs(manager, expected));
  }

  holds(queue: QueueName, key: string): Promise<boolean> {
    return this.connection.use(async ({ manager }) => {
      const held = await manager.streams.getMessage(streamOf(queue), {
        last_by_subj: jobSubject(queue, key),
      });
      return held !== null && !isStray(held);
    });
  }
}
