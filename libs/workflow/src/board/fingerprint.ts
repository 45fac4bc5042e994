import type { Json } from '@pawl/kernel';

/** Values never change, so an array that grows by one item costs one item's text. */
const known = new WeakMap<object, number>();

/** 53 bits that equal values share, whatever the order of their keys. */
export function fingerprint(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return hash(`${typeof value}:${String(value)}`);
  const print =
    known.get(value) ??
    hash(
      Array.isArray(value)
        ? `[${value.map(fingerprint).join()}`
        : `{${Object.entries(value)
            .map(([key, item]) => hash(`${fingerprint(item)}:${key}`))
            .sort()
            .join()}`,
    );
  known.set(value, print);
  return print;
}

/** Two lanes of FNV-1a with different primes, each folded on itself so that high bits reach low ones. */
function hash(text: string): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x01000193);
    low = Math.imul(low ^ (low >>> 13) ^ unit, 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
