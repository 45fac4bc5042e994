import { segment, type Connection } from './connection.ts';
import type {
  ApprovalOptions,
  DecisionOptions,
  Page,
  Reassignment,
  Reply,
  Task,
  TaskDecision,
  TaskQuery,
} from './types.ts';

export interface Tasks {
  /** Open tasks, oldest first. A caller gets the questions that their runs have put to them. */
  list(query?: TaskQuery): Promise<Page<Task>>;
  /** Throws `TASK_NOT_FOUND` unless the task is open. */
  get(id: string): Promise<Task>;
  /** Keeps others from deciding the task, until the claim lapses. Claiming again renews it. */
  claim(id: string): Promise<Task>;
  release(id: string): Promise<Task>;
  /** Addresses the task to other groups, and ends any claim on it. */
  reassign(id: string, reassignment: Reassignment): Promise<Task>;
  /** The task stays open if it needs more approvals. For an unknown outcome, runs the call again. */
  approve(id: string, options?: ApprovalOptions): Promise<TaskDecision>;
  /** For an unknown outcome, fails the call. */
  reject(id: string, options?: DecisionOptions): Promise<TaskDecision>;
  /** Sends a call that has not run back to the model, with the comment. */
  revise(id: string, options?: DecisionOptions): Promise<TaskDecision>;
  /**
   * Answers a question, or supplies the result of a call whose outcome is unknown. A question with `toStarter` takes
   * text, or a prompt's list of parts.
   */
  reply(id: string, reply: Reply): Promise<TaskDecision>;
}

export function httpTasks(connection: Connection): Tasks {
  const pathOf = (id: string): string => `/v1/tasks/${segment(id)}`;
  return {
    list: (query) => connection.json('GET', '/v1/tasks', { query }),
    get: async (id) => connection.json('GET', pathOf(id)),
    claim: async (id) => connection.json('POST', `${pathOf(id)}/claim`),
    release: async (id) => connection.json('POST', `${pathOf(id)}/release`),
    reassign: async (id, body) => connection.json('POST', `${pathOf(id)}/reassign`, { body }),
    approve: async (id, body) => connection.json('POST', `${pathOf(id)}/approve`, { body }),
    reject: async (id, body) => connection.json('POST', `${pathOf(id)}/reject`, { body }),
    revise: async (id, body) => connection.json('POST', `${pathOf(id)}/revise`, { body }),
    reply: async (id, body) => connection.json('POST', `${pathOf(id)}/reply`, { body }),
  };
}
