import { z } from 'zod';
import { contextFilter } from '../context-filter.ts';
import type { Operation } from '../operation.ts';
import { pageQuery } from '../requests.ts';
import * as responses from '../responses/usage.ts';

const date = z.iso.date('must be a date, such as 2030-01-31, since usage is kept by the day');

export const USAGE_OPERATIONS = {
  listUsage: {
    method: 'get',
    path: '/v1/usage',
    summary: 'List what the runs of each tenant used and cost',
    roles: ['viewer'],
    query: pageQuery.extend({
      by: z
        .string('must be given once')
        .optional()
        .describe('A search key to group by, instead of the tenant.'),
      context: contextFilter.optional(),
      since: date.optional().describe('Only runs created on this date or later, in UTC.'),
      until: date.optional().describe('Only runs created before this date.'),
    }),
    response: responses.usagePage,
  },
} as const satisfies Record<string, Operation>;
