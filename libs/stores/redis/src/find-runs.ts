import type { RunSummary } from '@pawl/kernel';
import type { RunQuery } from '@pawl/ports';
import { listsFor } from './members.ts';
import { startOf, TIME_DIGITS } from './places.ts';
import { reading, type Read } from './read.ts';

/** How many runs one script looks at, so that a rare combination of filters never holds Redis up. */
const STRIDE = 1000;

/**
 * Walks the shortest of the lists backwards, and keeps the runs that the others have too.
 * Gives them, and the place to go on from if its stride ended first.
 */
const SCRIPT = reading(`
  local from, before, wanted, stride = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
  local lists = { unpack(ARGV, 5) }

  local sizes = {}
  for _, list in ipairs(lists) do
    sizes[list] = redis.call('ZLEXCOUNT', index, '[' .. list .. from, '(' .. list .. before)
  end
  table.sort(lists, function(a, b) return sizes[a] < sizes[b] end)

  local function matches(place)
    for other = 2, #lists do
      if not redis.call('ZSCORE', index, lists[other] .. place) then return false end
    end
    return true
  end

  local found, list = {}, lists[1]
  local members = redis.call('ZREVRANGEBYLEX', index, '(' .. list .. before, '[' .. list .. from, 'LIMIT', 0, stride)
  for _, member in ipairs(members) do
    local place = member:sub(#list + 1)
    if matches(place) then
      table.insert(found, { place, get('S' .. place:sub(${TIME_DIGITS + 1}) .. ' ') })
      if #found == wanted then return { found } end
    end
  end
  return { found, members[stride] and members[stride]:sub(#list + 1) }
`);

type Reply = [found: [place: string, summary: string][], resumeAt?: string];

/** Up to `limit + 1` matching runs, newest first, from beyond the place where the last page ended. */
export async function findRuns(
  read: Read,
  query: RunQuery,
  lastSeen: string | undefined,
): Promise<{ place: string; run: RunSummary }[]> {
  const lists = listsFor(query);
  const wanted = query.limit + 1;
  const stride = lists.length === 1 ? Math.min(wanted, STRIDE) : STRIDE;
  const from = startOf(query.since ?? 0);
  const until = startOf(query.until ?? Infinity);

  const found: Reply[0] = [];
  let before: string | undefined = lastSeen !== undefined && lastSeen < until ? lastSeen : until;
  while (before !== undefined) {
    const args: (string | number)[] = [from, before, wanted - found.length, stride, ...lists];
    const [more, resumeAt]: Reply = await read<Reply>(SCRIPT, args);
    found.push(...more);
    before = resumeAt;
  }
  return found.map(([place, summary]) => ({ place, run: JSON.parse(summary) as RunSummary }));
}
