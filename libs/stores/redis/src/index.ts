import type { Index, Lists, Log, SharedMeters, TlsFiles } from '@pawl/ports';
import { APPLY, argumentsOf } from './apply.ts';
import { Connection } from './connection.ts';
import { Keys } from './keys.ts';
import { listsReadBy } from './lists.ts';
import { RedisMeters } from './meters.ts';
import { dropOldIndex } from './old-index.ts';
import { reading } from './read.ts';

const CURSOR = reading('');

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

  let hasDroppedOldIndex = false;

  async function run(script: string, args: readonly (string | number)[]): Promise<unknown> {
    const keys = new Keys(await options.journalId());
    return connection.use(async (redis) => {
      if (!hasDroppedOldIndex) await dropOldIndex(redis, keys);
      hasDroppedOldIndex = true;
      return redis.call('eval', [script, 1, keys.index, ...args]);
    });
  }

  function checked(check?: (cursor: string) => void): Lists {
    return listsReadBy(async <Answer>(script: string, args: readonly (string | number)[]) => {
      const [cursor, answer] = (await run(script, args)) as [string, Answer];
      check?.(cursor);
      return answer;
    });
  }

  return {
    ...checked(),
    checked,

    cursor: async () => ((await run(CURSOR, [])) as [string])[0],

    async apply(from, to, changes) {
      await run(APPLY, [from, to, ...argumentsOf(changes)]);
    },

    close() {
      connection.close();
      return Promise.resolve();
    },
  };
}
