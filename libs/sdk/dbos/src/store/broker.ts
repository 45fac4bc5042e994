import { Readable } from 'node:stream';
import type { Blobs, Broker, DeadLetters, Log, QueueName, Queues } from '@pawl/ports';
import { notOffered } from '../refusals.ts';
import type { Database } from './database.ts';
import { PostgresJournal } from './journal.ts';
import { Signals } from './signals.ts';

export interface PostgresBroker extends Broker {
  readonly journal: PostgresJournal;
  open(): Promise<void>;
}

const refused = (what: string) => (): Promise<never> => Promise.reject(notOffered(what));
const noLetters = refused('dead letters');
const NO_LETTERS: DeadLetters = {
  add: noLetters,
  list: noLetters,
  get: noLetters,
  drop: noLetters,
  count: noLetters,
};

/** No job ever waits: it is done by its sender, or by a workflow. */
const NO_QUEUES: Queues = {
  source: (name) => ({
    name,
    pull() {
      throw notOffered('queues');
    },
  }),
  holds: () => Promise.resolve(false),
  find: () => Readable.from([]),
  backlogs: refused("the fleet's queues"),
};

/** The record in PostgreSQL. `handle` does a job on the spot, for a sender that waits for it. */
export function postgresBroker(
  database: Database,
  log: Log,
  handle: (queue: QueueName, body: Uint8Array) => Promise<void>,
): PostgresBroker {
  const signals = new Signals(database, log);
  const dispatch: Broker['dispatch'] = async (dispatches) => {
    for (const each of dispatches) {
      if (each.kind === 'signal') signals.publish(each.topic, each.body);
      if (each.kind === 'job') await handle(each.queue, each.body);
    }
  };
  let markOpened = (): void => undefined;
  return {
    journal: new PostgresJournal(database, dispatch),
    blobs: blobsIn(database),
    queues: NO_QUEUES,
    deadLetters: NO_LETTERS,
    dispatch,
    listen: (topic, listener) => signals.listen(topic, listener),
    watchTimers() {
      throw notOffered('a timer service');
    },
    opened: new Promise((resolve) => (markOpened = resolve)),
    async open() {
      await database.prepare();
      await signals.session.open();
      markOpened();
    },
    isReady: () => signals.session.client !== undefined,
    async close() {
      await signals.close();
      await database.close();
    },
  };
}

function blobsIn(database: Database): Blobs {
  return {
    async put(key, content) {
      await database.query('INSERT INTO pawl.blobs VALUES ($1, $2) ON CONFLICT DO NOTHING', key, content);
    },
    async get(key) {
      const [row] = await database.query<{ content: Buffer }>(
        'SELECT content FROM pawl.blobs WHERE key = $1',
        key,
      );
      if (!row) throw new Error(`There is no blob ${key}.`);
      return row.content;
    },
    // Only retention reads a mark.
    mark: () => Promise.resolve(0),
  };
}
