import type { TaskQuery } from '@pawl/ports';
import { tasksOf } from './members.ts';
import { startOf } from './places.ts';
import { RANGES, type Read } from './read.ts';

/** The places of up to `limit + 1` matching tasks, oldest first, from beyond the one where the last page ended. */
export async function findTasks(
  read: Read,
  { groups, ownGroup, since = 0, until = Infinity, limit }: TaskQuery,
  lastSeen = '',
): Promise<string[]> {
  const from = lastSeen > startOf(since) ? lastSeen : startOf(since);
  const lists = (groups ?? [undefined]).map((group) => tasksOf(group));
  if (ownGroup !== undefined) lists.push(tasksOf(ownGroup));
  const bounds = lists.flatMap((list) => [list + from, list + startOf(until)]);
  const members = await read<string[][]>(RANGES, [limit + 1, ...bounds]);
  const places = members.flat().map((member) => member.slice(lists[0]?.length));
  return [...new Set(places)].sort().slice(0, limit + 1);
}
