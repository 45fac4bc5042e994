import { forkSchema, startSchema } from '@pawl/protocol';
import type { Operation } from '../operation.ts';
import * as requests from '../requests.ts';
import * as responses from '../responses/runs.ts';

export const RUN_OPERATIONS = {
  startRun: {
    method: 'post',
    path: '/v1/runs',
    summary: 'Start a run',
    roles: ['caller'],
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
    roles: ['caller', 'viewer'],
    query: requests.runsQuery,
    response: responses.runPage,
  },
  getRun: {
    method: 'get',
    path: '/v1/runs/{id}',
    summary: 'Read a run, or wait for its end',
    roles: ['caller', 'viewer'],
    query: requests.waitQuery,
    response: responses.run,
    problems: ['RUN_NOT_FOUND'],
  },
  listRunEvents: {
    method: 'get',
    path: '/v1/runs/{id}/events',
    summary: "Read or follow a run's history",
    roles: ['caller', 'viewer'],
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
    roles: ['caller'],
    response: responses.run,
    problems: ['RUN_NOT_FOUND'],
  },
  retryRun: {
    method: 'post',
    path: '/v1/runs/{id}/retry',
    summary: 'Retry the incidents of a run and its descendants now',
    roles: ['admin'],
    response: responses.run,
    problems: ['RUN_NOT_FOUND', 'NO_INCIDENT'],
  },
  forkRun: {
    method: 'post',
    path: '/v1/runs/{id}/fork',
    summary: 'Continue a run from one of its events, as a new run',
    roles: ['admin'],
    body: forkSchema,
    response: responses.run,
    problems: ['RUN_NOT_FOUND', 'RUN_ID_CONFLICT', 'AGENT_SPEC_ERROR'],
  },
  getRunJournal: {
    method: 'get',
    path: '/v1/runs/{id}/journal',
    summary: "Export a run's journal",
    roles: ['caller', 'viewer'],
    response: responses.journal,
    problems: ['RUN_NOT_FOUND'],
  },
} as const satisfies Record<string, Operation>;
