import type { Operation } from '../operation.ts';
import * as responses from '../responses/fleet.ts';

export const FLEET_OPERATIONS = {
  getFleet: {
    method: 'get',
    path: '/v1/fleet',
    summary: 'List the live processes, and what each queue holds',
    roles: ['viewer'],
    response: responses.fleet,
  },
} as const satisfies Record<string, Operation>;
