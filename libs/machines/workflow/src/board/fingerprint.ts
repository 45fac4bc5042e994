import type { Json, JsonObject } from '@pawl/kernel';

/** Values never change, so each is read once. */
const known = new WeakMap<object, number>();

/** 53 bits that equal values share, whatever the order of their keys. Snapshots store them. */
export function fingerprint(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return hash(`${typeof value}:${String(value)}`);
  const print = known.get(value) ?? (Array.isArray(value) ? value.reduce(followedBy, 0) : ofObject(value));
  known.set(value, print);
  return print;
}

/** A longer array, whose fingerprint costs only the new item's text. */
export function appended(items: Json[], item: Json): Json[] {
  const longer = [...items, item];
  known.set(longer, followedBy(fingerprint(items), item));
  return longer;
}

function followedBy(print: number, item: Json): number {
  return hash(`${print},${fingerprint(item)}`);
}

function ofObject(object: JsonObject): number {
  const members = Object.entries(object).filter(([, item]) => item !== undefined);
  return hash(
    `{${members
      .map(([key, item]) => hash(`${fingerprint(item)}:${key}`))
      .sort()
      .join()}`,
  );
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
