import { RUN_STATUSES, RUN_TYPES } from '@pawl/kernel';
import { CATCH_UPS, OVERLAPS } from '@pawl/protocol/schedule';
import type { ScheduleView } from '@pawl/runtime';
import { z } from 'zod';
import { pageOf, time } from './parts.ts';

export const schedule = z.object({
  name: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  type: z.enum(RUN_TYPES),
  overlap: z.enum(OVERLAPS),
  catchUp: z.enum(CATCH_UPS),
  paused: z.boolean(),
  pausedBy: z.string().optional(),
  pausedAt: time.optional(),
  nextAt: time.optional().describe('Absent while it is paused.'),
  lastRun: z
    .object({
      id: z.string(),
      at: time.describe('The time of its tick or its trigger.'),
      status: z
        .enum(RUN_STATUSES)
        .optional()
        .describe('Absent until the run is recorded, and once it has expired.'),
      triggeredBy: z.string().optional(),
    })
    .optional(),
  waitingSince: time.optional().describe('A tick that is due, and whose start has yet to be accepted.'),
  lastSkippedAt: time.optional().describe('The last tick that was left out because it overlapped a run.'),
}) satisfies z.ZodType<ScheduleView>;

export const schedulePage = pageOf(schedule);
