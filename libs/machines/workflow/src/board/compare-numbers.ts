import type { Json } from '@pawl/kernel';

const PLAIN_DECIMAL = /^([+-]?\d{1,400})(?:\.(\d{1,400}))?$/;

/**
 * Negative if `a` is the smaller, and positive if `b` is. A text in plain decimal notation counts as its number, with
 * all its digits. Gives nothing for any other value.
 */
export function compareNumbers(a: Json, b: Json): number | undefined {
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  const [left, right] = [PLAIN_DECIMAL.exec(String(a)), PLAIN_DECIMAL.exec(String(b))];
  // A very large or very small number is written with an exponent.
  if (!left || !right) return Number(a) - Number(b);
  const places = Math.max(left[2]?.length ?? 0, right[2]?.length ?? 0);
  const scaled = ([, whole = '', fraction = '']: RegExpExecArray): bigint =>
    BigInt(whole + fraction.padEnd(places, '0'));
  return Number(scaled(left) - scaled(right));
}

function isNumeric(value: Json): value is number | string {
  return typeof value === 'number' || (typeof value === 'string' && PLAIN_DECIMAL.test(value));
}
