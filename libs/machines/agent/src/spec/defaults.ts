import { mapping } from '@pawl/schema';
import type { z } from 'zod';
import { DEFAULTABLE, type Fields } from './fields.ts';
import type { SpecDefaults } from './spec.ts';

const OF_A_PROVIDER = ['model', 'baseURL', 'secretRef', 'api'] as const;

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
  },
);

/**
 * Fills in what the fields leave out. A default model and endpoint go only to the default provider,
 * and a default key and API only to the default endpoint, so no spec can draw that key elsewhere.
 */
export function withDefaults(fields: Fields, defaults: SpecDefaults): Fields {
  const provider = fields.provider ?? defaults.provider;
  const ofProvider = provider === defaults.provider ? defaults : {};
  const baseURL = fields.baseURL ?? ofProvider.baseURL;
  const ofEndpoint = baseURL === ofProvider.baseURL ? ofProvider : {};
  return {
    ...fields,
    provider,
    baseURL,
    model: fields.model ?? ofProvider.model,
    secretRef: fields.secretRef ?? ofEndpoint.secretRef,
    api: fields.api ?? ofEndpoint.api,
    maxTokens: unlessZero(fields.maxTokens) ?? unlessZero(defaults.maxTokens),
    maxIterations: fields.maxIterations ?? defaults.maxIterations,
    maxTotalTokens: fields.maxTotalTokens ?? defaults.maxTotalTokens,
    maxCost: unlessZero(fields.maxCost ?? defaults.maxCost),
    deadlineSeconds: unlessZero(fields.deadlineSeconds) ?? defaults.deadlineSeconds,
    approvalMode: fields.approvalMode ?? defaults.approvalMode,
  };
}

function unlessZero(value: number | undefined): number | undefined {
  return value === 0 ? undefined : value;
}
