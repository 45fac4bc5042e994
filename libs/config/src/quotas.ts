import { NAMESPACE, PROVIDERS } from '@pawl/kernel';
import { mapping } from '@pawl/schema';
import { z } from 'zod';

const provider = z.enum(PROVIDERS);
const model = z.string().trim().min(1);
const limit = z.int().min(1).max(1e12).optional();

const quota = mapping({
  provider: provider.optional(),
  model: model.optional(),
  namespace: z.string().regex(NAMESPACE, 'must be the name of a tool namespace, such as crm.').optional(),
  perTenant: z.boolean().optional(),
  requestsPerMinute: limit,
  tokensPerMinute: limit,
  concurrency: limit,
}).superRefine((given, context) => {
  const refuse = (message: string, ...path: string[]): void =>
    context.addIssue({ code: 'custom', path, message });
  if ((given.provider === undefined) === (given.namespace === undefined))
    refuse('must name either a provider or a namespace.');
  else if (given.namespace !== undefined) {
    for (const key of ['model', 'tokensPerMinute'] as const)
      if (given[key] !== undefined) refuse('applies only to a provider. Remove it.', key);
  }
  if ((given.requestsPerMinute ?? given.tokensPerMinute ?? given.concurrency) === undefined)
    refuse('limits nothing. Set requestsPerMinute, tokensPerMinute or concurrency.');
});

export const quotasSchema = z.array(quota).superRefine(noneTwice);

const perMillion = z.number().min(0).max(1e9);

const price = mapping({
  provider,
  model,
  inputPerMillion: perMillion,
  outputPerMillion: perMillion,
  cacheReadPerMillion: perMillion.optional(),
  cacheWritePerMillion: perMillion.optional(),
});

export const pricesSchema = z.array(price).superRefine(noneTwice);

function noneTwice(
  entries: readonly { provider?: string; model?: string; namespace?: string; perTenant?: boolean }[],
  context: z.RefinementCtx,
): void {
  const seen = new Set<string>();
  for (const [index, { provider, model, namespace, perTenant }] of entries.entries()) {
    const limited = provider ? [provider, model].join(' ').trim() : `the namespace ${namespace ?? ''}`;
    const subject = perTenant ? `each tenant of ${limited}` : limited;
    if (seen.has(subject))
      context.addIssue({
        code: 'custom',
        path: [index],
        message: `is a second entry for ${subject}. Merge them.`,
      });
    seen.add(subject);
  }
}
