import type { Listing } from '@pawl/broker';
import type { Redis } from 'ioredis';
import type { Keys } from './keys.ts';
import { placeOf } from './places.ts';

/** Each run leaves the places that it had, and takes its new ones. */
const SCRIPT = `
  local cursor, summaries, places = KEYS[1], KEYS[2], KEYS[3]
  if (redis.call('GET', cursor) or '0') ~= ARGV[1] then return end

  for at = 3, #ARGV, 3 do
    local id, summary, taken = ARGV[at], ARGV[at + 1], ARGV[at + 2]
    redis.call('HSET', summaries, id, summary)
    for _, old in ipairs(cjson.decode(redis.call('HGET', places, id) or '[]')) do
      redis.call('ZREM', old[1], old[2])
    end
    for _, new in ipairs(cjson.decode(taken)) do
      redis.call('ZADD', new[1], 0, new[2])
    end
    redis.call('HSET', places, id, taken)
  end
  redis.call('SET', cursor, ARGV[2])
`;

export async function applyListings(
  redis: Redis,
  keys: Keys,
  { from, to, listings }: { from: number; to: number; listings: readonly Listing[] },
): Promise<void> {
  const changes = listings.flatMap((listing) => [
    listing.run.id,
    JSON.stringify(listing.run),
    JSON.stringify(placesOf(listing, keys)),
  ]);
  await redis.call('EVAL', [SCRIPT, 3, keys.cursor, keys.summaries, keys.places, from, to, ...changes]);
}

function placesOf({ run, tasks }: Listing, keys: Keys): (readonly [list: string, place: string])[] {
  return [
    ...keys.listsOf(run).map((list) => [list, placeOf(run.createdAt, run.id)] as const),
    ...tasks.flatMap(({ id, groups, createdAt }) =>
      [undefined, ...groups].map((group) => [keys.tasks(group), placeOf(createdAt, id)] as const),
    ),
  ];
}
