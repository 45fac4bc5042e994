import { ServerClock, type Log, type Signal, type Store } from '@pawl/ports';
import { PostgresBlobs } from './blobs.ts';
import type { Database } from './database.ts';
import { PostgresJournal, type Waker } from './journal.ts';
import { PostgresLists } from './lists.ts';
import { PostgresSignals } from './signals.ts';

const SERVER_TIME = 'SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::float8 AS now';

/** Pawl's tables in PostgreSQL. It has no queues and no timers: a run's workflow does their work. */
export class PostgresStore implements Store {
  readonly journal: PostgresJournal;
  readonly blobs: PostgresBlobs;
  readonly lists: PostgresLists;
  /** The database server's time, from when the store has opened. */
  readonly clock = new ServerClock();
  readonly opened: Promise<void>;
  private readonly signals: PostgresSignals;
  private readonly closing = new AbortController();
  private markOpened?: () => void;

  /** The store takes the database over, and closes it. Nothing connects before `open`. */
  constructor(
    private readonly database: Database,
    waker: Waker,
    log: Log,
  ) {
    this.signals = new PostgresSignals(database, log);
    this.journal = new PostgresJournal(database, this.signals, waker);
    this.blobs = new PostgresBlobs(database);
    this.lists = new PostgresLists(database);
    this.opened = new Promise((resolve) => (this.markOpened = resolve));
  }

  async open(): Promise<void> {
    await this.database.migrate();
    await this.signals.session.open();
    await this.clock.synchronize(() => this.readServerTime());
    this.clock.keepSynchronized(() => this.readServerTime(), this.closing.signal);
    this.markOpened?.();
  }

  dispatch(signals: readonly Signal[]): Promise<void> {
    return this.signals.dispatch(signals);
  }

  listen(topic: string, listener: (body: Uint8Array) => void): () => void {
    return this.signals.listen(topic, listener);
  }

  isReady(): boolean {
    return this.signals.session.client !== undefined;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.signals.close();
    await this.database.close();
  }

  private async readServerTime(): Promise<number> {
    const [row] = await this.database.query<{ now: number }>(SERVER_TIME);
    return row?.now ?? this.clock.now();
  }
}
