import { createHash } from 'node:crypto';
import type { JsonObject, ModelRequest } from '@pawl/kernel';

/** Groq, and Azure for other makers' models, answer 400 to a `prompt_cache_key`. */
const OPENAI_ITSELF = /^https:\/\/([a-z]+\.)?api\.openai\.com$/;

/** Lets the runs of one agent read each other's cached prompt. Gemini needs no asking. */
export function withCaching(body: JsonObject, request: ModelRequest, origin: string): JsonObject {
  const { target, cacheKey } = request;
  if (target.provider === 'anthropic') return withMarkers(body, request);
  if (cacheKey === undefined || !OPENAI_ITSELF.test(origin)) return body;
  return { ...body, prompt_cache_key: createHash('sha256').update(cacheKey).digest('base64url') };
}

/**
 * Anthropic caches up to each marker, and a write costs more than plain input. The tools have their own, since the
 * system prompt may differ between runs. The messages get one only if another turn is likely to read them.
 */
function withMarkers(body: JsonObject, { target, messages }: ModelRequest): JsonObject {
  // All markers have the same lifetime, because the API refuses a longer one behind a shorter.
  const { cache_control = { type: 'ephemeral' } } = target.providerOptions ?? {};
  if (cache_control === null) return body;
  const { system, tools } = body as { system?: string; tools?: JsonObject[] };
  return {
    ...body,
    ...(tools && { tools: tools.with(-1, { ...tools.at(-1), cache_control }) }),
    ...(system && { system: [{ type: 'text', text: system, cache_control }] }),
    ...((tools !== undefined || messages.length > 1) && { cache_control }),
  };
}
