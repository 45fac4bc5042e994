import type { Broker, Clock } from '@pawl/ports';
import { sqliteBlobs } from './blobs.ts';
import { promised, type Connection } from './connection.ts';
import { sqliteDeadLetters } from './dead-letters.ts';
import { Dispatcher } from './dispatcher.ts';
import { SqliteJournal } from './journal.ts';
import { SqliteQueues } from './queues.ts';
import { Timers } from './timers.ts';
import type { Writer } from './writer.ts';

export function sqliteBroker(db: Connection, writer: Writer, clock: Clock): Broker {
  const queues = new SqliteQueues(db, writer, clock);
  const timers = new Timers(db);
  const dispatcher = new Dispatcher(queues, timers);

  return {
    journal: new SqliteJournal(db, writer, dispatcher),
    queues,
    blobs: sqliteBlobs(db, writer),
    deadLetters: sqliteDeadLetters(db, writer, clock),

    async dispatch(dispatches) {
      const announce = (): void => dispatcher.announce(dispatches);
      // With nothing to store, there is no reason to wait for a group, or to start one.
      if (dispatches.every(({ kind }) => kind === 'signal')) announce();
      else await writer.write(() => dispatcher.record(dispatches), { onCommit: announce });
    },
    watchTimers: (signal) => timers.watch(signal),
    listen: (topic, listener) => dispatcher.listen(topic, listener),

    capacity: () =>
      promised(() => ({ limits: writer.disk.measure(), refusesWrites: writer.state() === 'full' })),
    opened: Promise.resolve(),
    isReady: () => db.isOpen && writer.state() !== 'failing',
    close: () =>
      promised(() => {
        if (!db.isOpen) return;
        writer.drain();
        db.close();
        queues.close();
        timers.close();
      }),
  };
}
