import type { Dispatch, Job, QueueName } from '@pawl/ports';
import { decodeTaskEvent, TASKS_TOPIC } from '@pawl/protocol';
import { TASK_EVENTS_QUEUE, type Core, type Feed } from '@pawl/runtime';

/** Passes each task event on: to the public subject, to the gateways, and to the queue of each webhook. */
export class Announcer {
  readonly feed: Feed;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'callers' | 'settings'>,
    private readonly webhooks: readonly QueueName[] = [],
  ) {
    this.feed = {
      sources: [core.broker.queues.source(TASK_EVENTS_QUEUE)],
      slots: core.settings.slots.reducer,
    };
  }

  async handle({ body }: Job): Promise<void> {
    const { broker, values, callers } = this.core;
    const event = await decodeTaskEvent(values, body);
    await broker.dispatch([
      { kind: 'signal', topic: TASKS_TOPIC, body },
      ...this.webhooks.map((queue): Dispatch => ({ kind: 'job', queue, key: event.id, body })),
    ]);
    await callers?.announce(event);
  }
}
