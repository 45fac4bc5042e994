import type { Delisting, Listing } from '@pawl/ports';
import type { Redis } from 'ioredis';
import type { Keys } from './keys.ts';
import { placeOf } from './places.ts';

/** Each run leaves the places that it had, and takes its new ones. One that has expired has no summary. */
const SCRIPT = `
  local cursor, summaries, places = KEYS[1], KEYS[2], KEYS[3]
  if (redis.call('GET', cursor) or '') ~= ARGV[1] then return end
  -- A full Redis refuses a script only if its first write is one that takes memory.
  redis.call('SET', cursor, ARGV[2])

  for at = 3, #ARGV, 3 do
    local id, summary, taken = ARGV[at], ARGV[at + 1], ARGV[at + 2]
    for _, old in ipairs(cjson.decode(redis.call('HGET', places, id) or '[]')) do
      redis.call('ZREM', old[1], old[2])
    end
    for _, new in ipairs(cjson.decode(taken)) do
      redis.call('ZADD', new[1], 0, new[2])
    end
    if summary == '' then
      redis.call('HDEL', summaries, id)
      redis.call('HDEL', places, id)
    else
      redis.call('HSET', summaries, id, summary)
      redis.call('HSET', places, id, taken)
    end
  end
`;

export async function applyChanges(
  redis: Redis,
  keys: Keys,
  { from, to, changes }: { from: string; to: string; changes: readonly (Listing | Delisting)[] },
): Promise<void> {
  const args = changes.flatMap((change) =>
    'run' in change
      ? [change.run.id, JSON.stringify(change.run), JSON.stringify(placesOf(change, keys))]
      : [change.expired, '', '[]'],
  );
  await redis.call('EVAL', [SCRIPT, 3, keys.cursor, keys.summaries, keys.places, from, to, ...args]);
}

function placesOf(
  { run, tasks, watches = [] }: Listing,
  keys: Keys,
): (readonly [list: string, place: string])[] {
  return [
    ...keys.listsOf(run).map((list) => [list, placeOf(run.createdAt, run.id)] as const),
    ...watches.map((key) => [keys.watchers(key), placeOf(run.createdAt, run.id)] as const),
    ...tasks.flatMap(({ id, groups, createdAt }) =>
      [undefined, ...groups].map((group) => [keys.tasks(group), placeOf(createdAt, id)] as const),
    ),
  ];
}
