import { LIMITS, lostInJson, type Json } from '@pawl/kernel';
import { parseResultJson, TOO_MANY_VALUES } from '@pawl/schema';

const TOO_LARGE = `it is larger than ${LIMITS.valueBytes} bytes`;

/**
 * A well-formed copy of `value` as `JSON.stringify` sees it, with `null` for `undefined`
 * and a string of digits for a BigInt.
 * Throws the reason if it is past the limits, or if JSON would lose data in silence.
 */
export function toJson(value: unknown): Json {
  const depths = new Map<unknown, number>();
  let leastBytes = 0;
  let values = 0;

  // Checking along the way ends the work at the limit, however large the value is.
  function check(this: unknown, key: string, given: unknown): unknown {
    const item = typeof given === 'bigint' ? String(given) : given;
    const lost = lostInJson(item);
    if (lost) throw new Error(`JSON cannot hold the ${lost}${key && ` at "${key}"`}`);
    if (typeof item === 'object' && item !== null) {
      const depth = (depths.get(this) ?? 0) + 1;
      if (depth > LIMITS.nesting) throw new Error(`it nests deeper than ${LIMITS.nesting} levels`);
      depths.set(item, depth);
    }
    const isLeftOut = item === undefined && !Array.isArray(this);
    if (!isLeftOut && ++values > LIMITS.valueCount) throw new Error(`it ${TOO_MANY_VALUES}`);
    leastBytes += typeof item === 'string' ? item.length : 1;
    if (leastBytes > LIMITS.valueBytes) throw new Error(TOO_LARGE);
    return item;
  }

  const text = JSON.stringify(value, check) as string | undefined;
  if (text === undefined) return null;
  if (Buffer.byteLength(text) > LIMITS.valueBytes) throw new Error(TOO_LARGE);
  return parseResultJson(text);
}
