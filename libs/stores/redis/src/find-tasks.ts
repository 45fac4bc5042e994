import type { TaskQuery } from '@pawl/ports';
import type { Redis } from 'ioredis';
import type { Keys } from './keys.ts';
import { startOf } from './places.ts';

/** The places of up to `limit + 1` matching tasks, oldest first, from beyond the one where the last page ended. */
export async function findTasks(
  redis: Redis,
  keys: Keys,
  { groups, since = 0, until = Infinity, limit }: TaskQuery,
  lastSeen = '',
): Promise<string[]> {
  const from = lastSeen > startOf(since) ? lastSeen : startOf(since);
  const lists = await Promise.all(
    (groups ?? [undefined]).map((group) =>
      redis.zrangebylex(keys.tasks(group), `(${from}`, `(${startOf(until)}`, 'LIMIT', 0, limit + 1),
    ),
  );
  return [...new Set(lists.flat())].sort().slice(0, limit + 1);
}
