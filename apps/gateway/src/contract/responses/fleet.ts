import type { Fleet } from '@pawl/runtime';
import { z } from 'zod';
import { strings, time } from './parts.ts';

export const fleet = z.object({
  processes: z.array(
    z.object({
      id: z.string().describe('New at every start.'),
      host: z.string(),
      version: z.string(),
      services: strings,
      queues: strings.describe('The queues that it takes jobs from. None once it has begun to stop.'),
      startedAt: time,
      busy: z.literal(true).optional().describe('It is connected, and did not answer in time.'),
    }),
  ),
  queues: z.array(
    z.object({
      name: z.string(),
      service: z.string(),
      lane: z.string().optional().describe('The provider, tool namespace or webhook that it is for.'),
      workers: z.int().describe('The processes that take its jobs.'),
      waiting: z.int(),
      inFlight: z.int(),
      throttled: z.int().describe('How many of those jobs wait for a quota, and not for a worker.'),
      oldestAt: time.optional().describe('When its oldest job, waiting or in flight, was queued.'),
    }),
  ),
}) satisfies z.ZodType<Fleet>;
