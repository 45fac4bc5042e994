import type { Operation } from '../operation.ts';
import * as requests from '../requests.ts';
import * as responses from '../responses/pauses.ts';

export const PAUSE_OPERATIONS = {
  listPauses: {
    method: 'get',
    path: '/v1/pauses',
    summary: 'List what is paused, oldest first',
    roles: ['viewer'],
    response: responses.pausePage,
  },
  pause: {
    method: 'post',
    path: '/v1/pauses',
    summary: 'Hold the calls of an agent, a provider, some tools or a run',
    roles: ['admin'],
    body: requests.pauseRequest,
    response: responses.pause,
  },
  resume: {
    method: 'delete',
    path: '/v1/pauses/{target}',
    summary: 'Lift a pause, and let the calls that it held go on',
    roles: ['admin'],
    response: responses.pause,
    problems: ['PAUSE_NOT_FOUND'],
  },
} as const satisfies Record<string, Operation>;
