import type { Job, QueueName } from '@pawl/ports';
import { decodeTaskEvent, TASKS_TOPIC } from '@pawl/protocol';
import { requireBroker, TASK_EVENTS_QUEUE, type BaseCore, type Feed } from '@pawl/runtime';

/** Passes each task event on: to the public subject, to the gateways, and to the queue of each webhook. */
export class Announcer {
  constructor(
    private readonly core: Pick<BaseCore, 'store' | 'broker' | 'values' | 'callers' | 'settings'>,
    private readonly webhooks: readonly QueueName[] = [],
  ) {}

  get feed(): Feed {
    const { broker, settings } = requireBroker(this.core, 'queues');
    return { sources: [broker.queues.source(TASK_EVENTS_QUEUE)], slots: settings.slots.reducer };
  }

  async handle({ body }: Job): Promise<void> {
    const { store, broker, values, callers } = this.core;
    const event = await decodeTaskEvent(values, body);
    if (this.webhooks.length > 0)
      await broker?.dispatch(this.webhooks.map((queue) => ({ kind: 'job', queue, key: event.id, body })));
    await store.dispatch([{ kind: 'signal', topic: TASKS_TOPIC, body }]);
    await callers?.announce(event);
  }
}
