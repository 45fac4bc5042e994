import { Optional } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { type Json, type JsonObject } from '@pawl/kernel';
import { formatTime, isTime } from './time.ts';

/** Values never change, so a large one that many expressions see is converted once. */
const converted = new WeakMap<object, unknown>();

export function isInt(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** Whole numbers become ints. Objects become Maps, in which no key has a meaning of its own. */
export function toCel(value: Json): unknown {
  if (typeof value === 'number') return toCelNumber(value);
  if (typeof value !== 'object' || value === null) return value;
  if (!converted.has(value)) converted.set(value, Array.isArray(value) ? value.map(toCel) : toCelMap(value));
  return converted.get(value);
}

/** Beyond 2^53, the digits that JSON has for a number are not those of the double, and the int takes JSON's. */
function toCelNumber(value: number): bigint | number {
  if (Number.isSafeInteger(value)) return BigInt(value);
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? BigInt(String(value)) : value;
}

export function toCelMap(object: JsonObject): Map<string, unknown> {
  const map = new Map<string, unknown>();
  for (const [key, value] of Object.entries(object)) if (value !== undefined) map.set(key, toCel(value));
  return map;
}

/** An int that a JSON number cannot hold exactly becomes a string of its digits. */
export function toJson(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (Number.isFinite(value)) return value;
    throw new Error(`its value is ${value}, which has no JSON form; check for a division by zero`);
  }
  if (typeof value === 'bigint')
    return String(Number(value)) === String(value) ? Number(value) : String(value);
  if (value instanceof UnsignedInt) return toJson(value.value);
  if (isTime(value)) return formatTime(value);
  if (value instanceof Optional) return value.hasValue() ? toJson(value.value()) : null;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) {
    const object = Object.fromEntries([...value].map(([key, item]) => [String(key), toJson(item)]));
    if (Object.keys(object).length === value.size) return object;
    throw new Error('two keys of a map, such as 1 and "1", would be one key in JSON');
  }
  throw new Error('its value has no JSON form; convert it, for example with string()');
}
