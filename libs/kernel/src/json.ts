export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether arrays and objects nest deeper than `limit`. Safe on input of any depth. */
export function nestsDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return limit === 0 || Object.values(value).some((item) => nestsDeeperThan(item, limit - 1));
}

/**
 * The path to a number that would be stored as `null`, such as what `JSON.parse` makes of `1e999`.
 * For a value whose depth has been checked.
 */
export function findNonFinite(value: unknown): (string | number)[] | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const rest = findNonFinite(item);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** A copy in which every half of a surrogate pair, in a key or a string, is U+FFFD. */
export function wellFormed<T>(value: T): T;
export function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map((item: unknown) => wellFormed(item));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)]),
  );
}

/** Deep equality that ignores the order of keys, and keys set to `undefined`. */
export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  return Object.keys({ ...a, ...b }).every((key) => sameJson(own(a, key), own(b, key)));
}

/** The value under a key that someone else chose, such as `constructor`. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Text that JSON writes as it is, with one byte for each character. */
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;
const UTF8 = new TextEncoder();

/** Values never change, so a large part of one is measured once, however many steps carry it along. */
const knownSizes = new WeakMap<object, number>();
const LARGE_PART_BYTES = 1024;

/** The length of a value as JSON in UTF-8. It stops counting past `limit`, so parts that repeat cost no more than that. */
export function jsonSize(value: Json, limit: number): number {
  let size = 0;
  const count = (part: Json): void => {
    if (typeof part !== 'object' || part === null) {
      size += scalarSize(part);
      return;
    }
    // A part that crosses the limit is counted again, so that the answer never depends on what is remembered.
    const known = knownSizes.get(part);
    if (known !== undefined && size + known <= limit) {
      size += known;
      return;
    }
    const before = size;
    const items = Array.isArray(part) ? part : keysAndValues(part);
    size += 1 + Math.max(items.length, 1);
    for (const item of items) {
      if (size > limit) return;
      count(item);
    }
    if (part !== value && size <= limit && size - before >= LARGE_PART_BYTES)
      knownSizes.set(part, size - before);
  };
  count(value);
  return size;
}

function scalarSize(value: string | number | boolean | null): number {
  if (typeof value !== 'string') return JSON.stringify(value).length;
  return PLAIN_ASCII.test(value) ? value.length + 2 : UTF8.encode(JSON.stringify(value)).length;
}

function keysAndValues(object: JsonObject): Json[] {
  const items: Json[] = [];
  for (const key of Object.keys(object)) {
    const item = object[key];
    if (item !== undefined) items.push(key, item);
  }
  return items;
}
