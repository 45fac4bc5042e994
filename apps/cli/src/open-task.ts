import type { Task } from '@pawl/client';
import { hasCode } from './has-code.ts';
import type { Link } from './link/link.ts';

/** The task, if it is open and this user may see it. */
export async function openTask(link: Link, id: string): Promise<Task | undefined> {
  try {
    return await link.use(({ tasks }) => tasks.get(id));
  } catch (error) {
    if (hasCode(error, 'TASK_NOT_FOUND') || hasCode(error, 'FORBIDDEN')) return undefined;
    throw error;
  }
}
