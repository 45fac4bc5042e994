import { isJsonObject } from './json.ts';

/**
 * A zod schema's own `safeParse` can throw. Where an object stands in for a string or an array, it still compares
 * that object's `length` with its bounds, and `{ "length": { "toString": 0 } }` cannot be compared.
 * Such a value is of the wrong type with or without its `length`, so a copy without gives the same issue.
 */
export function safeParse<Result, Options>(
  schema: { safeParse(value: unknown, options?: Options): Result },
  value: unknown,
  options?: NoInfer<Options>,
): Result {
  try {
    return schema.safeParse(value, options);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return schema.safeParse(withoutLengths(value), options);
  }
}

function withoutLengths(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutLengths);
  if (!isJsonObject(value)) return value;
  const kept = Object.entries(value).filter(([key, item]) => key !== 'length' || typeof item !== 'object');
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutLengths(item)]));
}
