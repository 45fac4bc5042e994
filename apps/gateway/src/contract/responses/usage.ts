import type { UsageGroup } from '@pawl/runtime';
import { z } from 'zod';
import { pageOf } from './parts.ts';
import { runSummary } from './runs.ts';

export const usageGroup = z.object({
  context: z
    .record(z.string(), z.string())
    .describe('The key and its value. Empty for the runs that have none.'),
  runs: z.int().describe('How many runs used tokens. A child counts as part of its root.'),
  usage: runSummary.shape.usage,
}) satisfies z.ZodType<UsageGroup>;

export const usagePage = pageOf(usageGroup);
