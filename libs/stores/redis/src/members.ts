import type { RunSummary } from '@pawl/kernel';
import {
  groupFilters,
  groupLabels,
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  listName,
  type RunQuery,
} from '@pawl/ports';

// The index's members all have the score 0, so they sort as text, and those with one prefix lie together:
//
//   C<cursor>
//   L<list's name><place>          a run or a task in a list
//   S<run's id> <summary>
//   T<run's id> <its places in lists, and its shares of usage>
//   U<bucket>\t<figures>           a total of usage

/** Begins every script. `KEYS[1]` is the index. */
export const PRELUDE = `
  local index = KEYS[1]

  -- What follows the prefix in the one member that has it. No UTF-8 text holds the byte 255.
  local function get(prefix)
    local member = redis.call('ZRANGEBYLEX', index, '[' .. prefix, '(' .. prefix .. '\\255', 'LIMIT', 0, 1)[1]
    return member and member:sub(#prefix + 1)
  end

  local cursor = get('C') or ''
`;

/** Follows a list's prefix, and sorts after all of its places. */
export const LIST_END = '~';

const listPrefix = (name: Parameters<typeof listName>[0]): string => `L${listName(name)}`;

export const INCIDENTS = listPrefix([INCIDENT_LABEL]);

/** Every list that a run is in. */
export function listsOf(run: RunSummary): string[] {
  return [[], ...groupLabels(labelsOfRun(run))].map(listPrefix);
}

/** The lists that a run must be in, all of them, to match. */
export function listsFor(query: RunQuery): string[] {
  const filters = labelsOfQuery(query);
  return (filters.length > 0 ? groupFilters(filters) : [[]]).map(listPrefix);
}

/** The open tasks of one group, or of all. */
export function tasksOf(group?: string): string {
  return listPrefix([{ field: 'tasks', value: group ?? true }]);
}

/** The runs that watch what this key names. */
export function watchersOf(key: string): string {
  return listPrefix([{ field: 'watchers', value: key }]);
}
