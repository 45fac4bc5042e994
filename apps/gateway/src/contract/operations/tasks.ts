import type { Operation } from '../operation.ts';
import * as requests from '../requests.ts';
import * as responses from '../responses/tasks.ts';

const ON_TASK = ['TASK_NOT_FOUND', 'TASK_CLOSED', 'TASK_CLAIMED'] as const;
/** A caller reaches only the questions that their runs put to them. */
const ANSWERERS = ['approver', 'caller'] as const;

export const TASK_OPERATIONS = {
  listTasks: {
    method: 'get',
    path: '/v1/tasks',
    summary: 'List open tasks, oldest first',
    roles: ANSWERERS,
    query: requests.tasksQuery,
    response: responses.taskPage,
  },
  followTasks: {
    method: 'get',
    path: '/v1/task-events',
    summary: 'Follow what happens to tasks',
    roles: ANSWERERS,
    stream: "Each message's `data` is one TaskEvent. None is kept for a client that was away.",
  },
  getTask: {
    method: 'get',
    path: '/v1/tasks/{id}',
    summary: 'Read an open task',
    roles: ANSWERERS,
    response: responses.task,
    problems: ['TASK_NOT_FOUND'],
  },
  claimTask: {
    method: 'post',
    path: '/v1/tasks/{id}/claim',
    summary: 'Keep others from deciding a task, or renew a claim',
    roles: ['approver'],
    response: responses.task,
    problems: ON_TASK,
  },
  releaseTask: {
    method: 'post',
    path: '/v1/tasks/{id}/release',
    summary: 'Give up a claim',
    roles: ['approver'],
    response: responses.task,
    problems: ON_TASK,
  },
  reassignTask: {
    method: 'post',
    path: '/v1/tasks/{id}/reassign',
    summary: 'Address a task to other groups, and end any claim on it',
    roles: ['admin'],
    body: requests.reassignment,
    response: responses.task,
    problems: ['TASK_NOT_FOUND', 'TASK_CLOSED'],
  },
  approveTask: {
    method: 'post',
    path: '/v1/tasks/{id}/approve',
    summary: 'Approve a call, or run again one whose outcome is unknown',
    roles: ['approver'],
    body: requests.approval,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED', 'TASK_ALREADY_APPROVED'],
  },
  rejectTask: {
    method: 'post',
    path: '/v1/tasks/{id}/reject',
    summary: 'Reject a call, which by default fails its run, or fail one whose outcome is unknown',
    roles: ['approver'],
    body: requests.rejection,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
  reviseTask: {
    method: 'post',
    path: '/v1/tasks/{id}/revise',
    summary: 'Send a call that has not run back to the model',
    roles: ['approver'],
    body: requests.rejection,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
  replyToTask: {
    method: 'post',
    path: '/v1/tasks/{id}/reply',
    summary: 'Answer a question, or supply the result of a call whose outcome is unknown',
    roles: ANSWERERS,
    body: requests.reply,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
} as const satisfies Record<string, Operation>;
