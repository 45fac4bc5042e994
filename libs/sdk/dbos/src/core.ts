import { Announcer, Inbox } from '@pawl/inbox-service';
import type { Job, QueueName } from '@pawl/ports';
import { Database, PostgresStore } from '@pawl/postgres';
import { Reducer } from '@pawl/reducer-service';
import { BaseCore, Rekeyer, TASK_EVENTS_QUEUE, type BasePorts, type Settings } from '@pawl/runtime';
import { DbosSchema } from './dbos-schema.ts';

export interface DatabaseAddress {
  readonly url: string;
  /** Where DBOS keeps its tables. */
  readonly dbosSchema?: string;
}

/**
 * The core of a process on the DBOS host. Each such process has a reducer and an inbox, and calls them directly.
 * It needs no running DBOS: what it records waits for one.
 */
export class DbosCore extends BaseCore {
  override readonly indexer: Rekeyer;
  readonly postgres: PostgresStore;
  readonly database: Database;
  readonly dbos: DbosSchema;
  private readonly localReducer = new Reducer(this);
  private readonly announcer = new Announcer(this);

  constructor(
    { url, dbosSchema }: DatabaseAddress,
    settings: Settings,
    ports: Pick<BasePorts, 'log' | 'tracer'>,
  ) {
    const database = new Database(url);
    const dbos = new DbosSchema(database, dbosSchema);
    const store = new PostgresStore(database, dbos, ports.log);
    super(
      { ...ports, store, index: store.lists, clock: store.clock },
      { ...settings, hidesUnauditedTurns: true },
    );
    this.indexer = new Rekeyer(store.lists, this);
    this.postgres = store;
    this.database = database;
    this.dbos = dbos;
    this.reducer.connect(this.localReducer);
    this.inbox.connect(new Inbox(this));
  }

  /** Who does the jobs of a run's outbox that are not calls: task events, and inputs for the reducer. */
  handlerOf(queue: QueueName): { handle(job: Job): Promise<void> } {
    return queue === TASK_EVENTS_QUEUE ? this.announcer : this.localReducer;
  }
}
