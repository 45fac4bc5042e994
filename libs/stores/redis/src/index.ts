import type { Index, Log, SharedMeters, TlsFiles } from '@pawl/ports';
import type { Redis } from 'ioredis';
import { applyChanges } from './apply.ts';
import { Connection } from './connection.ts';
import { findRuns } from './find-runs.ts';
import { findTasks } from './find-tasks.ts';
import { Keys } from './keys.ts';
import { RedisMeters } from './meters.ts';
import { idAt, nextCursor, readCursor } from './places.ts';

export { surveyRedis, type RedisSurvey } from './survey.ts';

interface Options {
  url: string;
  tls?: TlsFiles;
  journalId: () => Promise<string>;
  log: Log;
}

/** The meters have a connection of their own, so that no call waits behind a list. */
export function openRedisMeters({ url, log, tls, journalId }: Options): SharedMeters {
  return new RedisMeters(new Connection(url, log, tls), journalId);
}

/**
 * Opens the lists of one journal in Redis. It returns at once, and connects in the background.
 * `journalId` is asked on every call, so a journal that is replaced gets a new index straight away.
 */
export function openRedisIndex(options: Options): Index {
  const connection = new Connection(options.url, options.log, options.tls);

  async function use<Result>(command: (redis: Redis, keys: Keys) => Promise<Result>): Promise<Result> {
    const keys = new Keys(await options.journalId());
    return connection.use((redis) => command(redis, keys));
  }

  return {
    cursor: async () => (await use((redis, keys) => redis.get(keys.cursor))) ?? '',

    apply: (from, to, changes) => use((redis, keys) => applyChanges(redis, keys, { from, to, changes })),

    async runs(query) {
      const lastSeen = query.cursor === undefined ? undefined : readCursor('runs', query.cursor);
      const found = await use((redis, keys) => findRuns(redis, keys, query, lastSeen));
      const places = found.map(({ place }) => place);
      return {
        items: found.slice(0, query.limit).map(({ run }) => run),
        next: nextCursor('runs', places, query.limit),
      };
    },

    async tasks(query) {
      const { cursor, limit } = query;
      const lastSeen = cursor === undefined ? undefined : readCursor('tasks', cursor);
      const places = await use((redis, keys) => findTasks(redis, keys, query, lastSeen));
      return { items: places.slice(0, limit).map(idAt), next: nextCursor('tasks', places, limit) };
    },

    watchers: async (key) =>
      (await use((redis, keys) => redis.zrangebylex(keys.watchers(key), '-', '+'))).map(idAt),

    counts: () =>
      use(async (redis, keys) => {
        const [tasks, incidents] = await Promise.all([
          redis.zcard(keys.tasks()),
          redis.zcard(keys.incidents()),
        ]);
        return { tasks, incidents };
      }),

    close() {
      connection.close();
      return Promise.resolve();
    },
  };
}
