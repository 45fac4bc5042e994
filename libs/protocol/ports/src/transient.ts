/** Fewer deletions than this are not worth a new map. */
const LEAST_DELETIONS = 64;

/**
 * A map that lives long, for entries that do not. V8 links each table that a `Map` discards to the next, so one
 * table in the old generation keeps every later entry alive until a full collection. A new `Map` ends that chain.
 */
export class TransientMap<K, V> {
  private map = new Map<K, V>();
  private deletions = 0;

  get size(): number {
    return this.map.size;
  }

  get(key: K): V | undefined {
    return this.map.get(key);
  }

  set(key: K, value: V): void {
    this.map.set(key, value);
  }

  delete(key: K): void {
    if (!this.map.delete(key) || ++this.deletions < Math.max(this.map.size, LEAST_DELETIONS)) return;
    this.map = new Map(this.map);
    this.deletions = 0;
  }

  /** The entries of this moment. */
  entries(): [K, V][] {
    return [...this.map];
  }
}

/** The same for a set. */
export class TransientSet<V> {
  private readonly map = new TransientMap<V, true>();

  add(value: V): void {
    this.map.set(value, true);
  }

  delete(value: V): void {
    this.map.delete(value);
  }

  values(): V[] {
    return this.map.entries().map(([value]) => value);
  }
}
