import { USAGE_FIGURES, type Lists, type UsageFigures, type UsageTotal } from '@pawl/ports';
import { findRuns } from './find-runs.ts';
import { findTasks } from './find-tasks.ts';
import { INCIDENTS, LIST_END, tasksOf, watchersOf } from './members.ts';
import { idAt, nextCursor, readCursor } from './places.ts';
import { RANGES, reading, type Read } from './read.ts';

const NO_LIMIT = -1;

const SIZES = reading(`
  local sizes = {}
  for at, list in ipairs(ARGV) do
    sizes[at] = redis.call('ZLEXCOUNT', index, '(' .. list, '(' .. list .. '${LIST_END}')
  end
  return sizes
`);

export function listsReadBy(read: Read): Lists {
  return {
    async runs(query) {
      const lastSeen = query.cursor === undefined ? undefined : readCursor('runs', query.cursor);
      const found = await findRuns(read, query, lastSeen);
      const places = found.map(({ place }) => place);
      return {
        items: found.slice(0, query.limit).map(({ run }) => run),
        next: nextCursor('runs', places, query.limit),
      };
    },

    async tasks(query) {
      const { cursor, limit } = query;
      const lastSeen = cursor === undefined ? undefined : readCursor('tasks', cursor);
      const places = await findTasks(read, query, lastSeen);
      return { items: places.slice(0, limit).map(idAt), next: nextCursor('tasks', places, limit) };
    },

    async watchers(key) {
      const list = watchersOf(key);
      const [members = []] = await read<string[][]>(RANGES, [NO_LIMIT, list, list + LIST_END]);
      return members.map((member) => idAt(member.slice(list.length)));
    },

    async counts() {
      const [tasks = 0, incidents = 0] = await read<number[]>(SIZES, [tasksOf(), INCIDENTS]);
      return { tasks, incidents };
    },

    async usage({ after, before, limit }) {
      // A line feed sorts just after the tab that ends a bucket, and no bucket holds either.
      const [members = []] = await read<string[][]>(RANGES, [limit, `U${after}\n`, `U${before}`]);
      return members.map(totalIn);
    },
  };
}

function totalIn(member: string): UsageTotal {
  const [bucket = '', json = ''] = member.slice(1).split('\t');
  const figures = JSON.parse(json) as number[];
  return {
    bucket,
    ...(Object.fromEntries(USAGE_FIGURES.map((name, at) => [name, figures[at]])) as UsageFigures),
  };
}
