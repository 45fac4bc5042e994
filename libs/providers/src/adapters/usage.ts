import type { ModelUsage } from '@pawl/kernel';
import { z } from 'zod';
import { withoutNulls } from './body.ts';

export const tokens = z.int().nonnegative();

type Breakdown = Partial<Record<keyof ModelUsage, number | null | undefined>>;

const Total = z.object({ usage: z.object({ total_tokens: tokens }) });

type UsageReader = (body: unknown) => ModelUsage | undefined;

/**
 * Counts what a server puts only in `total_tokens`. That is reasoning at xAI and at Gemini's OpenAI endpoint, and
 * cached input at some gateways.
 */
export function countingTotal(read: UsageReader): UsageReader {
  return (body) => {
    const usage = read(body);
    if (!usage) return undefined;
    const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
    const unlisted = (Total.safeParse(body).data?.usage.total_tokens ?? 0) - inputTokens - outputTokens;
    if (unlisted <= 0) return usage;
    if (unlisted === cacheReadTokens + cacheWriteTokens && unlisted !== usage.reasoningTokens)
      return { ...usage, inputTokens: inputTokens + unlisted };
    return { ...usage, outputTokens: outputTokens + unlisted, reasoningTokens: unlisted };
  };
}

export function usageOf(inputTokens: number, outputTokens: number, breakdown: Breakdown): ModelUsage {
  return { inputTokens, outputTokens, ...withoutNulls(breakdown) };
}
