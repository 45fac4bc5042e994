import { Optional } from '@marcbachmann/cel-js';
import { LIMITS } from '@pawl/kernel';

/** The unit of cost is one character read or written. A step of evaluation costs this many. */
export const STEP = 32;
const BUDGET = 4 * LIMITS.valueBytes;

/** Counts work instead of timing it, so an expression passes or fails alike on every machine. */
export class Meter {
  #left = BUDGET;
  #exhausted: Error | undefined;
  readonly #sizes = new WeakMap<object, number>();

  /** The part of the budget that is spent, from 0 to 1. */
  get used(): number {
    return Math.min(1 - this.#left / BUDGET, 1);
  }

  /** Once it has thrown it always throws, so `||` and `exists` cannot absorb the error. */
  charge(cost: number): void {
    this.#left -= cost;
    if (this.#left >= 0) return;
    throw (this.#exhausted ??= new Error('it is too costly; use fewer nested loops or smaller values'));
  }

  /** The cost of reading all of `value`. A part that it holds twice counts twice, but is walked once. */
  sizeOf(value: unknown): number {
    if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
    if (value instanceof Optional) return value.hasValue() ? this.sizeOf(value.value()) : 0;
    if (!(Array.isArray(value) || value instanceof Map)) return 0;
    let size = this.#sizes.get(value);
    if (size === undefined) {
      size = 0;
      for (const [key, item] of value.entries()) size += STEP / 4 + this.sizeOf(key) + this.sizeOf(item);
      this.#sizes.set(value, size);
    }
    return size;
  }
}
