import { roundCost, type Fault, type ModelTarget, type ModelUsage, type Usage } from '@pawl/kernel';
import type { Price } from '@pawl/runtime';

export function priceOf(prices: readonly Price[] | undefined, target: ModelTarget): Price | undefined {
  return prices?.find(({ provider, model }) => provider === target.provider && model === target.model);
}

export function priced(usage: ModelUsage, price: Price): Usage {
  const { inputTokens, outputTokens, cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage;
  const { inputPerMillion, cacheReadPerMillion, cacheWritePerMillion } = price;
  const millionths =
    Math.max(0, inputTokens - read - written) * inputPerMillion +
    read * (cacheReadPerMillion ?? inputPerMillion) +
    written * (cacheWritePerMillion ?? inputPerMillion) +
    outputTokens * price.outputPerMillion;
  return {
    inputTokens,
    outputTokens,
    cost: roundCost(millionths / 1e6),
    ...(usage.estimated && { estimated: true }),
  };
}

export function unpriced({ provider, model }: ModelTarget): Fault {
  const message = `The run has a cap on its cost, and the ${provider} model ${model} has no price. Add it to prices in the model workers' configuration.`;
  return { ok: false, error: { code: 'MODEL_UNPRICED', message } };
}
