import type { ErasureRequest } from '@pawl/client';
import { z } from 'zod';
import type { Operation } from '../operation.ts';
import { LONGEST_WAIT_SECONDS, waitQuery } from '../requests.ts';
import { erasure } from '../responses/erasures.ts';

const WAIT_SECONDS = 10;

export const erasureRequest = z.strictObject({
  context: z
    .record(
      z.string(),
      z.union(
        [z.string(), z.number(), z.boolean()].map((type) => type.describe('It is compared as text.')),
        'must be a string, a number or a boolean',
      ),
      'must be an object, such as {"customer":"c-7"}',
    )
    .describe('A run is erased if its context has all of these members. Each is the tenant or a search key.'),
}) satisfies z.ZodType<ErasureRequest>;

const COMMON = {
  query: z.strictObject({
    wait: waitQuery.shape.wait
      .unwrap()
      .default(WAIT_SECONDS)
      .describe(
        `Seconds to wait for the erasure's end. More than ${LONGEST_WAIT_SECONDS} counts as that many.`,
      ),
  }),
  response: erasure,
  accepted: 'The erasure is durable, and has yet to finish.',
};

export const ERASURE_OPERATIONS = {
  deleteRun: {
    method: 'delete',
    path: '/v1/runs/{id}',
    summary: 'Erase a run, its descendants, its forks and the later runs of its conversation',
    roles: ['caller'],
    ...COMMON,
    problems: ['RUN_NOT_FOUND', 'NOT_OFFERED'],
  },
  deleteConversation: {
    method: 'delete',
    path: '/v1/conversations/{id}',
    summary: 'Erase a conversation and its runs',
    roles: ['caller'],
    ...COMMON,
    problems: ['CONVERSATION_NOT_FOUND', 'NOT_OFFERED'],
  },
  eraseByContext: {
    method: 'post',
    path: '/v1/erasures',
    summary: 'Erase every run of a tenant, or with a value of a search key',
    roles: ['admin'],
    body: erasureRequest,
    ...COMMON,
    problems: ['NOT_OFFERED'],
  },
} as const satisfies Record<string, Operation>;
