import type { Json } from '@pawl/kernel';

/** A value's type, as a message names it. */
export function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value !== 'object') return `a ${typeof value}`;
  return Array.isArray(value) ? 'an array' : 'an object';
}
