import { join } from 'node:path';
import { openJetStream } from '@pawl/jetstream';
import { systemClock as clock, type Log } from '@pawl/ports';
import { openRedisIndex } from '@pawl/redis';
import { Core, type Ports } from '@pawl/runtime';
import { startNats, startRedis } from '@pawl/servers';
import { openSqlite } from '@pawl/sqlite';

/** An empty store, open for filling. */
export interface Store {
  readonly core: Core;
  /** What leads a gateway to it, once `core` is closed. */
  readonly env: NodeJS.ProcessEnv;
  stop(): Promise<unknown>;
}

const log: Log = { info: () => undefined, warn: console.error, error: console.error };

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
};

export function sqliteCore(file: string): Core {
  return coreOn(openSqlite({ file, clock }));
}

export async function close({ index, broker }: Core): Promise<void> {
  await index.close();
  await broker.close();
}

function coreOn(ports: Pick<Ports, 'broker' | 'index'>): Core {
  const slots = { reducer: 1, model: 1, tool: 1 };
  return new Core({ ...ports, clock, log }, { defaults: {}, leaseSeconds: 30, slots });
}
