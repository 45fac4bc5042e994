import type { ModelFields } from './model-fields.ts';

/**
 * Fills in a model from the configuration's `defaults`. A default model, endpoint and tuning go only to the default
 * provider, and a default key only to the default endpoint, so no spec can draw that key elsewhere.
 */
export function modelWithDefaults<Model extends ModelFields>(fields: Model, defaults: ModelFields): Model {
  const provider = fields.provider ?? defaults.provider;
  const ofProvider = provider === defaults.provider ? defaults : {};
  const placed = {
    ...withTuningOf(ofProvider, fields),
    provider,
    model: fields.model ?? ofProvider.model,
    baseURL: fields.baseURL ?? ofProvider.baseURL,
    maxTokens: unlessZero(fields.maxTokens) ?? unlessZero(defaults.maxTokens),
  };
  return withEndpointOf(defaults, placed);
}

/**
 * Fills in a fallback from the spec's own model, and then from the defaults. One that names neither a provider nor a
 * `baseURL` is at the spec's endpoint. Tuning stays with its model, since another may refuse it.
 */
export function resolveFallback(fallback: ModelFields, own: ModelFields, defaults: ModelFields): ModelFields {
  const { provider = own.provider } = fallback;
  const isSameProvider = provider === own.provider;
  const model = fallback.model ?? (isSameProvider ? own.model : undefined);
  const usualURL = provider === defaults.provider ? defaults.baseURL : undefined;
  const placed = {
    ...withTuningOf(isSameProvider && model === own.model ? own : {}, fallback),
    provider,
    model,
    baseURL: fallback.baseURL ?? (fallback.provider === undefined ? own.baseURL : usualURL),
    maxTokens: unlessZero(fallback.maxTokens) ?? own.maxTokens,
    contextTokens: fallback.contextTokens ?? own.contextTokens,
    fileTypes: fallback.fileTypes ?? own.fileTypes,
  };
  return modelWithDefaults(withEndpointOf(own, placed), defaults);
}

export function isSameEndpoint(one: ModelFields, other: ModelFields): boolean {
  return one.provider === other.provider && one.baseURL === other.baseURL;
}

export function unlessZero(value: number | undefined): number | undefined {
  return value === 0 ? undefined : value;
}

function withTuningOf<Model extends ModelFields>(source: ModelFields, fields: Model): Model {
  return {
    ...fields,
    temperature: fields.temperature ?? source.temperature,
    reasoningEffort: fields.reasoningEffort ?? source.reasoningEffort,
  };
}

/** The only place where a key, a header or an option passes from one model to another. */
function withEndpointOf<Model extends ModelFields>(source: ModelFields, fields: Model): Model {
  if (!isSameEndpoint(source, fields)) return fields;
  const api = fields.api ?? source.api;
  return {
    ...fields,
    api,
    secretRef: fields.secretRef ?? source.secretRef,
    maxTokensField: fields.maxTokensField ?? (api === source.api ? source.maxTokensField : undefined),
    headers: merged(source.headers, fields.headers),
    providerOptions: merged(source.providerOptions, fields.providerOptions),
  };
}

function merged<T extends object>(under: T | undefined, over: T | undefined): T | undefined {
  return under && over ? { ...under, ...over } : (over ?? under);
}
