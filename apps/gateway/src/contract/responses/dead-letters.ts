import type { DeadLetterSummary, DeadLetterView } from '@pawl/runtime';
import { z } from 'zod';
import { pageOf, time } from './parts.ts';

export const deadLetterSummary = z.object({
  id: z.string(),
  at: time,
  source: z.string().describe('The queue or subject that the message came from.'),
  reason: z.string(),
  bytes: z.int().describe('The length of the message.'),
}) satisfies z.ZodType<DeadLetterSummary>;

export const deadLetter = deadLetterSummary.extend({
  body: z.string().meta({ description: 'The message as it came.', contentEncoding: 'base64' }),
}) satisfies z.ZodType<DeadLetterView>;

export const dropped = z.object({ id: z.string() });

export const deadLetterPage = pageOf(deadLetterSummary);
