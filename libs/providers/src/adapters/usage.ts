import type { ModelUsage } from '@pawl/kernel';
import { z } from 'zod';
import { withoutNulls } from './body.ts';

export const tokens = z.int().nonnegative();

type Breakdown = Partial<Record<keyof ModelUsage, number | null | undefined>>;

export function usageOf(inputTokens: number, outputTokens: number, breakdown: Breakdown): ModelUsage {
  return { inputTokens, outputTokens, ...withoutNulls(breakdown) };
}
