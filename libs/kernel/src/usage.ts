export interface Usage {
  /** Includes tokens read from or written to a cache. */
  readonly inputTokens: number;
  /** Includes reasoning tokens. */
  readonly outputTokens: number;
  /** Of the calls that had a price, at the prices of their time. Absent if none had. */
  readonly cost?: number;
  /** A provider did not report some of these tokens, so they were estimated. */
  readonly estimated?: true;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 };

export function addUsage(total: Usage, more: Usage = NO_USAGE): Usage {
  const tokens = {
    inputTokens: total.inputTokens + more.inputTokens,
    outputTokens: total.outputTokens + more.outputTokens,
    ...((total.estimated ?? more.estimated) && { estimated: true as const }),
  };
  if (total.cost === undefined && more.cost === undefined) return tokens;
  return { ...tokens, cost: roundCost((total.cost ?? 0) + (more.cost ?? 0)) };
}

/** To a billionth, so that sums read as decimals do. */
export function roundCost(cost: number): number {
  return Math.round(cost * 1e9) / 1e9;
}

/**
 * Divides what is left of a cost cap, after what is spent and what children were granted, into equal parts, and
 * gives one.
 */
export function costShare(
  cap: number | undefined,
  { cost = 0 }: Usage,
  granted = 0,
  parts = 1,
): number | undefined {
  return cap === undefined ? undefined : Math.max(0, roundCost((cap - cost - granted) / parts));
}

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens;
}
