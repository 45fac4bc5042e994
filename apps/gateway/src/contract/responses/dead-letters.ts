import {
  REPLAY_OUTCOMES,
  type DeadLetterReplay,
  type DeadLetterSummary,
  type DeadLetterView,
} from '@pawl/runtime';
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

export const deadLetterReplay = z.object({
  id: z.string(),
  outcome: z
    .enum(REPLAY_OUTCOMES)
    .describe(
      '`obsolete` is a call that was answered, given up or sent again since. Nothing was sent for it.',
    ),
}) satisfies z.ZodType<DeadLetterReplay>;

export const dropped = z.object({ id: z.string() });

export const deadLetterPage = pageOf(deadLetterSummary);
