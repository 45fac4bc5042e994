import { Optional } from '@marcbachmann/cel-js';
import { Duration, UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { type Json, type JsonObject } from '@pawl/kernel';

/** Values never change, so a large one that many expressions see is converted once. */
const converted = new WeakMap<object, unknown>();

/** Whole numbers become ints. Objects become Maps, in which no key has a meaning of its own. */
export function toCel(value: Json): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (!converted.has(value)) converted.set(value, Array.isArray(value) ? value.map(toCel) : toCelMap(value));
  return converted.get(value);
}

export function toCelMap(object: JsonObject): Map<string, unknown> {
  const map = new Map<string, unknown>();
  for (const [key, value] of Object.entries(object)) if (value !== undefined) map.set(key, toCel(value));
  return map;
}

/** An int that a JSON number cannot hold exactly becomes a string of its digits. */
export function toJson(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof UnsignedInt) return toJson(value.value);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return value.toString();
  if (value instanceof Optional) return value.hasValue() ? toJson(value.value()) : null;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) {
    return Object.fromEntries([...value].map(([key, item]) => [String(key), toJson(item)]));
  }
  throw new Error('its value has no JSON form; convert it, for example with string()');
}
