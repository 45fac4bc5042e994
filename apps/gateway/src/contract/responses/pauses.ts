import type { Pause } from '@pawl/kernel';
import { z } from 'zod';
import { pageOf, time } from './parts.ts';

export const pause = z.object({
  target: z.string(),
  reason: z.string().optional(),
  by: z.string(),
  at: time,
}) satisfies z.ZodType<Pause>;

export const pausePage = pageOf(pause);
