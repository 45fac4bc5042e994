import { isJsonObject, type Json, type JsonObject, type ModelRequest } from '@pawl/kernel';
import { withCaching } from './caching.ts';
import { tuningOf } from './tuning.ts';

/** Providers refuse these in a request without tools, such as a summary's. */
const ABOUT_TOOLS = ['tool_choice', 'parallel_tool_calls', 'toolConfig', 'tool_config'];

/** The body that an adapter wrote, with the spec's settings and the request for caching. */
export function withSettings(body: JsonObject, request: ModelRequest, origin: string): JsonObject {
  const { target } = request;
  const options = Object.entries(target.providerOptions ?? {}).filter(
    ([key]) => 'tools' in body || !ABOUT_TOOLS.includes(key),
  );
  const tuned = merge(withCaching(body, request, origin), tuningOf(target, body));
  return merge(tuned, Object.fromEntries(options));
}

/**
 * Objects merge key by key, and null removes a key. An object of another `type` replaces the old one, whose other
 * keys would not suit it.
 */
function merge(base: JsonObject, patch: JsonObject): JsonObject {
  const changes = Object.entries(patch).filter(([, value]) => value !== undefined);
  if (changes.length === 0) return base;
  const merged = new Map<string, Json | undefined>(Object.entries(base));
  for (const [key, value] of changes) {
    const old = merged.get(key);
    const isSameKind = isJsonObject(old) && isJsonObject(value) && (value.type ?? old.type) === old.type;
    if (value === null) merged.delete(key);
    else merged.set(key, isSameKind ? merge(old, value) : value);
  }
  return Object.fromEntries(merged);
}
