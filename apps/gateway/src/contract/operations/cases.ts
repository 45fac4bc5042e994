import { caseCommandSchema } from '@pawl/protocol';
import type { Operation } from '../operation.ts';
import { plan } from '../responses/cases.ts';

export const CASE_OPERATIONS = {
  getPlan: {
    method: 'get',
    path: '/v1/runs/{id}/plan',
    summary: "Get a case's variables, and the state of its items",
    roles: ['caller', 'viewer'],
    response: plan,
    problems: ['RUN_NOT_FOUND'],
  },
  commandCase: {
    method: 'post',
    path: '/v1/runs/{id}/commands',
    summary: 'Start an item of a case, raise an event or set variables',
    roles: ['caller'],
    body: caseCommandSchema,
    response: plan,
    problems: [
      'RUN_NOT_FOUND',
      'RUN_ENDED',
      'ITEM_NOT_FOUND',
      'ITEM_NOT_READY',
      'EXPRESSION_ERROR',
      'INVALID_TIMER',
      'TOOL_UNRESOLVED',
      'CASE_TOO_LARGE',
    ],
  },
} as const satisfies Record<string, Operation>;
