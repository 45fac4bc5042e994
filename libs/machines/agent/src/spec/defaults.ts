import { mapping } from '@pawl/schema';
import type { z } from 'zod';
import { fallbackProblems } from './conflicts.ts';
import { DEFAULTABLE, type Fields } from './fields.ts';
import { isSameEndpoint, modelWithDefaults, resolveFallback, unlessZero } from './inherit.ts';
import type { SpecDefaults } from './spec.ts';

const OF_A_PROVIDER = [
  'model',
  'baseURL',
  'secretRef',
  'api',
  'temperature',
  'reasoningEffort',
  'providerOptions',
  'headers',
  'fallbacks',
] as const;

/** The configuration's `defaults`. */
export const specDefaultsSchema: z.ZodType<SpecDefaults> = mapping(DEFAULTABLE).superRefine(
  (defaults, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (defaults.provider === undefined) {
      const orphans = OF_A_PROVIDER.filter((key) => defaults[key] !== undefined);
      for (const key of orphans) refuse(key, 'belongs to one provider. Set defaults.provider too.');
    } else if (defaults.api !== undefined && defaults.provider !== 'openai') {
      refuse('api', 'applies only to the provider openai. Remove it.');
    }
    // Each spec has a model, even where the defaults name none.
    const own = { model: '', ...defaults };
    for (const [index, fallback] of (defaults.fallbacks ?? []).entries()) {
      for (const message of fallbackProblems(resolveFallback(fallback, own, defaults)))
        context.addIssue({
          code: 'custom',
          path: ['fallbacks', index],
          message: `cannot be used: ${message}`,
        });
    }
  },
);

/** Fills in what the fields leave out. Default fallbacks stand in only for the default endpoint. */
export function withDefaults(fields: Fields, defaults: SpecDefaults): Fields {
  const own = modelWithDefaults(fields, defaults);
  const fallbacks = fields.fallbacks ?? (isSameEndpoint(own, defaults) ? defaults.fallbacks : undefined);
  return {
    ...own,
    fallbacks: fallbacks?.map((fallback) => resolveFallback(fallback, own, defaults)),
    maxIterations: fields.maxIterations ?? defaults.maxIterations,
    maxTotalTokens: fields.maxTotalTokens ?? defaults.maxTotalTokens,
    maxCost: unlessZero(fields.maxCost ?? defaults.maxCost),
    deadlineSeconds: unlessZero(fields.deadlineSeconds) ?? defaults.deadlineSeconds,
    approvalMode: fields.approvalMode ?? defaults.approvalMode,
  };
}
