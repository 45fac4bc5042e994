import type { Broker, Source } from '@pawl/ports';
import type { Activity } from './activity.ts';

/** The same broker, which also tells `activity` of each dispatch and acknowledgement. */
export function observed(broker: Broker, activity: Activity): Broker {
  const { journal, queues, blobs, deadLetters, opened } = broker;
  return {
    journal: {
      read: journal.read.bind(journal),
      follow: journal.follow.bind(journal),
      lookUp: journal.lookUp.bind(journal),
      retire: journal.retire.bind(journal),
      erase: journal.erase.bind(journal),
      trim: journal.trim.bind(journal),
      forget: journal.forget.bind(journal),
      async commit(log, after, entry, dispatches) {
        const head = await journal.commit(log, after, entry, dispatches);
        if (head) activity.dispatched(dispatches);
        return head;
      },
    },
    queues: {
      holds: queues.holds.bind(queues),
      find: queues.find.bind(queues),
      backlogs: queues.backlogs.bind(queues),
      source: (queue) => observedSource(queues.source(queue), activity),
    },
    async dispatch(dispatches) {
      await broker.dispatch(dispatches);
      activity.dispatched(dispatches);
    },
    blobs,
    deadLetters,
    opened,
    watchTimers: broker.watchTimers.bind(broker),
    listen: broker.listen.bind(broker),
    capacity: broker.capacity.bind(broker),
    isReady: broker.isReady.bind(broker),
    close: broker.close.bind(broker),
  };
}

function observedSource(source: Source, activity: Activity): Source {
  return {
    name: source.name,
    async *pull(max, signal) {
      for await (const lease of source.pull(max, signal)) {
        yield {
          job: lease.job,
          release: lease.release.bind(lease),
          extend: lease.extend.bind(lease),
          ack() {
            lease.ack();
            activity.changed();
          },
        };
      }
    },
  };
}
