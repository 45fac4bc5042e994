import { segment, type Connection } from './connection.ts';
import type { DecisionOptions, Page, Reply, Task, TaskDecision, TaskQuery } from './types.ts';

export interface Tasks {
  /** Open tasks, oldest first. */
  list(query?: TaskQuery): Promise<Page<Task>>;
  /** Throws `TASK_NOT_FOUND` unless the task is open. */
  get(id: string): Promise<Task>;
  /** Keeps others from deciding the task. */
  claim(id: string): Promise<Task>;
  release(id: string): Promise<Task>;
  /** For an unknown outcome, runs the call again. */
  approve(id: string, options?: DecisionOptions): Promise<TaskDecision>;
  /** For an unknown outcome, fails the call. */
  reject(id: string, options?: DecisionOptions): Promise<TaskDecision>;
  /** Supplies the result of a call whose outcome is unknown. */
  reply(id: string, reply: Reply): Promise<TaskDecision>;
}

export function httpTasks(connection: Connection): Tasks {
  const pathOf = (id: string): string => `/v1/tasks/${segment(id)}`;
  return {
    list: (query) => connection.json('GET', '/v1/tasks', { query }),
    get: async (id) => connection.json('GET', pathOf(id)),
    claim: async (id) => connection.json('POST', `${pathOf(id)}/claim`),
    release: async (id) => connection.json('POST', `${pathOf(id)}/release`),
    approve: async (id, body) => connection.json('POST', `${pathOf(id)}/approve`, { body }),
    reject: async (id, body) => connection.json('POST', `${pathOf(id)}/reject`, { body }),
    reply: async (id, body) => connection.json('POST', `${pathOf(id)}/reply`, { body }),
  };
}
