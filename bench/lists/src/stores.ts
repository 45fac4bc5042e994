import { join } from 'node:path';
import { openJetStream } from '@pawl/jetstream';
import { systemClock as clock, type Log } from '@pawl/ports';
import { Database, PostgresStore } from '@pawl/postgres';
import { openRedisIndex } from '@pawl/redis';
import { BaseCore, Core, type Ports, type Settings } from '@pawl/runtime';
import { startNats, startPostgres, startRedis } from '@pawl/servers';
import { openSqlite } from '@pawl/sqlite';

/** An empty store, open for filling. */
export interface Store {
  readonly core: BaseCore;
  /** What leads a gateway to it, once `core` is closed. */
  readonly env: NodeJS.ProcessEnv;
  stop(): Promise<unknown>;
}

const log: Log = { info: () => undefined, warn: console.error, error: console.error };

export const SEARCH_KEYS = ['customer'];

const SETTINGS: Settings = {
  defaults: {},
  leaseSeconds: 30,
  slots: { reducer: 1, model: 1, tool: 1 },
  searchKeys: SEARCH_KEYS,
};

export const STORES = {
  sqlite: (folder: string): Promise<Store> =>
    Promise.resolve({
      core: sqliteCore(join(folder, 'pawl.db')),
      env: { PAWL_DATA_DIR: folder },
      stop: () => Promise.resolve(),
    }),

  async redis(): Promise<Store> {
    const [nats, redis] = await Promise.all([startNats(), startRedis()]);
    const { broker, journalId } = await openJetStream({ url: nats.url, replicas: 1, leaseSeconds: 30, log });
    await broker.opened;
    return {
      core: coreOn({ broker, index: openRedisIndex({ url: redis.url, journalId, log }) }),
      env: { PAWL_NATS_URL: nats.url, PAWL_REDIS_URL: redis.url },
      stop: () => Promise.all([nats.stop(), redis.stop()]),
    };
  },

  async postgres(): Promise<Store> {
    const server = await startPostgres();
    const url = await server.createDatabase();
    // The runs are only listed, so no workflow is woken for them.
    const store = new PostgresStore(new Database(url), { wakeSql: () => '1' }, log);
    await store.open();
    return {
      core: new BaseCore({ store, index: store.lists, clock, log }, SETTINGS),
      env: { PAWL_DBOS_URL: url },
      stop: () => server.stop(),
    };
  },
};

export function sqliteCore(file: string): Core {
  return coreOn(openSqlite({ file, clock }));
}

function coreOn(ports: Pick<Ports, 'broker' | 'index'>): Core {
  return new Core({ ...ports, clock, log }, SETTINGS);
}
