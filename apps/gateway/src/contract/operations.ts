import { forkSchema, startSchema } from '@pawl/protocol';
import type { z } from 'zod';
import type { ProblemCode } from './problems.ts';
import * as requests from './requests.ts';
import * as responses from './responses.ts';

/** One route. Its controller method, its checks and its part of the OpenAPI document all come from this. */
export interface Operation {
  readonly method: 'get' | 'post' | 'delete';
  readonly path: string;
  readonly summary: string;
  /** Without one, every parameter is refused. */
  readonly query?: z.ZodObject;
  readonly headers?: z.ZodObject;
  /** Without one, every field is refused. No body at all is read as `{}`. */
  readonly body?: z.ZodType;
  readonly response: z.ZodType;
  /** Those that are particular to this route. */
  readonly problems?: readonly ProblemCode[];
  /** What a 202 means, if the route may answer with one. */
  readonly accepted?: string;
  /** What the route streams to a client that accepts server-sent events. */
  readonly stream?: string;
}

const ON_TASK = ['TASK_NOT_FOUND', 'TASK_CLOSED', 'TASK_CLAIMED'] as const;

export const OPERATIONS = {
  publishDefinition: {
    method: 'post',
    path: '/v1/definitions',
    summary: 'Store a definition and make it current',
    body: requests.definitionFile,
    response: responses.publication,
    problems: ['INVALID_DEFINITION'],
  },
  listCapabilities: {
    method: 'get',
    path: '/v1/capabilities',
    summary: 'List the registered tools',
    response: responses.capabilityPage,
  },
  startRun: {
    method: 'post',
    path: '/v1/runs',
    summary: 'Start a run',
    query: requests.waitQuery,
    body: startSchema,
    response: responses.run,
    accepted: 'The start is durably queued, and no reducer has recorded it yet.',
    problems: ['RUN_ID_CONFLICT'],
  },
  listRuns: {
    method: 'get',
    path: '/v1/runs',
    summary: 'List runs, newest first',
    query: requests.runsQuery,
    response: responses.runPage,
  },
  getRun: {
    method: 'get',
    path: '/v1/runs/{id}',
    summary: 'Read a run, or wait for its end',
    query: requests.waitQuery,
    response: responses.run,
    problems: ['RUN_NOT_FOUND'],
  },
  listRunEvents: {
    method: 'get',
    path: '/v1/runs/{id}/events',
    summary: "Read or follow a run's history",
    query: requests.eventsQuery,
    headers: requests.eventsHeaders,
    response: responses.runEventPage,
    stream:
      "Each message's `data` is one RunEvent, and its `id` is that event's `seq`. It ends with the run.",
    problems: ['RUN_NOT_FOUND'],
  },
  cancelRun: {
    method: 'post',
    path: '/v1/runs/{id}/cancel',
    summary: 'Cancel a run and its descendants',
    response: responses.run,
    problems: ['RUN_NOT_FOUND'],
  },
  retryRun: {
    method: 'post',
    path: '/v1/runs/{id}/retry',
    summary: 'Retry the incidents of a run and its descendants now',
    response: responses.run,
    problems: ['RUN_NOT_FOUND', 'NO_INCIDENT'],
  },
  forkRun: {
    method: 'post',
    path: '/v1/runs/{id}/fork',
    summary: 'Continue a run from one of its events, as a new run',
    body: forkSchema,
    response: responses.run,
    problems: ['RUN_NOT_FOUND', 'RUN_ID_CONFLICT', 'AGENT_SPEC_ERROR'],
  },
  getRunJournal: {
    method: 'get',
    path: '/v1/runs/{id}/journal',
    summary: "Export a run's journal",
    response: responses.journal,
    problems: ['RUN_NOT_FOUND'],
  },
  listTasks: {
    method: 'get',
    path: '/v1/tasks',
    summary: 'List open tasks, oldest first',
    query: requests.tasksQuery,
    response: responses.taskPage,
  },
  getTask: {
    method: 'get',
    path: '/v1/tasks/{id}',
    summary: 'Read an open task',
    response: responses.task,
    problems: ['TASK_NOT_FOUND'],
  },
  claimTask: {
    method: 'post',
    path: '/v1/tasks/{id}/claim',
    summary: 'Keep others from deciding a task',
    response: responses.task,
    problems: ON_TASK,
  },
  releaseTask: {
    method: 'post',
    path: '/v1/tasks/{id}/release',
    summary: 'Give up a claim',
    response: responses.task,
    problems: ON_TASK,
  },
  approveTask: {
    method: 'post',
    path: '/v1/tasks/{id}/approve',
    summary: 'Approve a call, or run again one whose outcome is unknown',
    body: requests.approval,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
  rejectTask: {
    method: 'post',
    path: '/v1/tasks/{id}/reject',
    summary: 'Reject a call, which fails its run, or fail one whose outcome is unknown',
    body: requests.rejection,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
  replyToTask: {
    method: 'post',
    path: '/v1/tasks/{id}/reply',
    summary: 'Supply the result of a call whose outcome is unknown',
    body: requests.reply,
    response: responses.taskDecision,
    problems: [...ON_TASK, 'TASK_CHANGED'],
  },
  listDeadLetters: {
    method: 'get',
    path: '/v1/dead-letters',
    summary: 'List the messages that could not be handled, oldest first',
    query: requests.pageQuery,
    response: responses.deadLetterPage,
  },
  getDeadLetter: {
    method: 'get',
    path: '/v1/dead-letters/{id}',
    summary: 'Read a dead letter, with its body',
    response: responses.deadLetter,
    problems: ['DEAD_LETTER_NOT_FOUND'],
  },
  dropDeadLetter: {
    method: 'delete',
    path: '/v1/dead-letters/{id}',
    summary: 'Delete a dead letter',
    response: responses.dropped,
    problems: ['DEAD_LETTER_NOT_FOUND'],
  },
} as const satisfies Record<string, Operation>;

export type OperationId = keyof typeof OPERATIONS;
