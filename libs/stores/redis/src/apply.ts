import { USAGE_FIGURES, usageTotalsOf, type Delisting, type Listing } from '@pawl/ports';
import { listsOf, PRELUDE, tasksOf, watchersOf } from './members.ts';
import { placeOf } from './places.ts';

/** Each run gives up what it had taken, and takes its new places and shares. One that has expired has no summary. */
export const APPLY = `${PRELUDE}
  if cursor ~= ARGV[1] then return end
  -- A full Redis refuses a script only if its first write is one that takes memory.
  redis.call('ZADD', index, 0, 'C' .. ARGV[2])
  if cursor ~= ARGV[2] then redis.call('ZREM', index, 'C' .. cursor) end

  local function replace(prefix, old, new)
    if old then redis.call('ZREM', index, prefix .. old) end
    if new then redis.call('ZADD', index, 0, prefix .. new) end
  end

  local function eachMember(places, visit)
    for _, place in ipairs(places) do
      for at = 2, #place do visit(place[at] .. place[1]) end
    end
  end

  local function count(shares, sign)
    for _, share in ipairs(shares) do
      local prefix = 'U' .. share[1] .. '\\t'
      local old = get(prefix)
      local total = cjson.decode(old or '[]')
      for at, figure in ipairs(share[2]) do total[at] = string.format('%.0f', (total[at] or 0) + sign * figure) end
      replace(prefix, old, total[1] ~= '0' and '[' .. table.concat(total, ',') .. ']')
    end
  end

  for at = 3, #ARGV, 3 do
    local id, summary, taken = ARGV[at] .. ' ', ARGV[at + 1], ARGV[at + 2]
    local takenBefore = get('T' .. id)
    local old, new = cjson.decode(takenBefore or '[[],[]]'), cjson.decode(taken)

    local gone = {}
    eachMember(old[1], function(member) gone[member] = true end)
    eachMember(new[1], function(member)
      if gone[member] then gone[member] = nil else redis.call('ZADD', index, 0, member) end
    end)
    for member in pairs(gone) do redis.call('ZREM', index, member) end

    count(old[2], -1)
    count(new[2], 1)
    replace('S' .. id, takenBefore and get('S' .. id), summary ~= '' and summary)
    replace('T' .. id, takenBefore, summary ~= '' and taken)
  end
`;

/** The arguments of `APPLY` that follow its two cursors. */
export function argumentsOf(changes: readonly (Listing | Delisting)[]): string[] {
  return changes.flatMap((change) =>
    'run' in change
      ? [change.run.id, JSON.stringify(change.run), JSON.stringify([placesOf(change), sharesOf(change)])]
      : [change.expired, '', '[[],[]]'],
  );
}

/** The place of the run and of each of its tasks, with the lists that it has that place in. */
function placesOf({ run, tasks, watches = [] }: Listing): [place: string, ...lists: string[]][] {
  return [
    [placeOf(run.createdAt, run.id), ...listsOf(run), ...new Set(watches.map(watchersOf))],
    ...tasks.map(({ id, groups, createdAt, personal }): [string, ...string[]] => [
      placeOf(createdAt, id),
      ...new Set((personal ? groups : [undefined, ...groups]).map((group) => tasksOf(group))),
    ]),
  ];
}

function sharesOf(listing: Listing): [bucket: string, figures: number[]][] {
  return usageTotalsOf(listing).map((total) => [total.bucket, USAGE_FIGURES.map((name) => total[name])]);
}
