import {
  RELAY_QUEUE,
  soleDirectJob,
  type Loss,
  type QueueName,
  type RelayJob,
  type RelayPort,
} from '@pawl/ports';
import type { Link } from '../engine/link.ts';
import { RELAY } from './journal-consumers.ts';
import { LinkedSource, type KeyedJob } from './source.ts';
import type { Store } from './store.ts';
import { streamOf } from './streams.ts';

/** The journal's consumers as one process sees them. */
export class LinkedRelay implements RelayPort {
  readonly source: LinkedSource<RelayJob>;
  /** Only a process that maintains the consumers, which is a reducer, writes entries to a call's address. */
  hasMaintained = false;

  constructor(
    private readonly store: Store,
    private readonly link: Link,
  ) {
    const relay = store.consumer(RELAY);
    this.source = new LinkedSource(RELAY_QUEUE, relay.queue, link, ({ message, deliveries }) => ({
      body: message.body,
      deliveries,
      dispatches: () => Promise.resolve([...relay.outboxOf(message)]),
    }));
  }

  directSource(queue: QueueName): LinkedSource<KeyedJob> {
    const consumer = this.store.consumer(queue);
    return new LinkedSource(queue, consumer.queue, this.link, ({ message, deliveries }) => {
      const job = soleDirectJob(consumer.outboxOf(message));
      if (!job) throw new Error(`The entry ${message.key} stands for no job of ${queue}.`);
      return { key: job.key, body: job.body, deliveries };
    });
  }

  async maintain(): Promise<Loss | undefined> {
    const loss = await this.link.call('maintain', 'streams and consumers', () => {
      this.store.restore();
      return this.findLoss();
    });
    this.hasMaintained = true;
    return loss;
  }

  private findLoss(): Loss | undefined {
    const { store, link } = this;
    const { streams } = store;
    const ids = streams.ids();
    const lost = streams.unrecovered(ids);
    if (lost.length === 0) return undefined;
    return {
      through: store.journal.sequence,
      affects: (queue) => lost.includes(streamOf(queue)) || lost.includes('reducer'),
      isRecovered: () => link.call('look up', 'recovered', () => streams.unrecovered(ids).length === 0),
      markRecovered: () =>
        link.call('maintain', 'mark recovered', () => {
          store.space.assertRoom();
          streams.markRecovered(ids);
        }),
    };
  }
}
