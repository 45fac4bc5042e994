import type { Task } from '@pawl/client';
import type { Connection } from './connection/connection.ts';
import { hasCode } from './has-code.ts';

/** The task, if it is open and this user may see it. */
export async function openTask(connection: Connection, id: string): Promise<Task | undefined> {
  try {
    return await connection.use(({ tasks }) => tasks.get(id));
  } catch (error) {
    if (hasCode(error, 'TASK_NOT_FOUND') || hasCode(error, 'FORBIDDEN')) return undefined;
    throw error;
  }
}
