import { abridgeTask, type TaskView } from '@pawl/kernel';
import type { Page, TaskQuery } from '@pawl/ports';
import { invalidInput } from '@pawl/protocol';

const CURSOR = /^\d+_/;

/** Numeric, so that times compare by value, and a turn's tenth call comes after its second. */
const order = new Intl.Collator('en', { numeric: true });

/** A cursor is the place of a page's last task, so tasks that close between two pages shift nothing. */
export function pageOfTasks(tasks: readonly TaskView[], query: TaskQuery): Page<TaskView> {
  const { groups, since = -Infinity, until = Infinity, limit, cursor } = query;
  if (cursor !== undefined && !CURSOR.test(cursor)) {
    throw invalidInput('cursor must be the `next` of an earlier page of the same list.');
  }
  const rest = tasks
    .filter((task) => groups?.some((group) => task.groups.includes(group)) ?? true)
    .filter(({ createdAt }) => Date.parse(createdAt) >= since && Date.parse(createdAt) < until)
    .filter((task) => cursor === undefined || order.compare(placeOf(task), cursor) > 0)
    .sort((a, b) => order.compare(placeOf(a), placeOf(b)));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { items: rest.slice(0, limit).map(abridgeTask), next: last ? placeOf(last) : null };
}

function placeOf({ createdAt, id }: TaskView): string {
  return `${Date.parse(createdAt)}_${id}`;
}
