import { splitNumber } from 'lossless-json';

/** Divides the numbers as they are written: 19.99 is a multiple of 0.01, though as doubles it is not. */
export function isMultipleOf(divisor: number, value: number): boolean {
  const [dividend, unit] = [toDecimal(value), toDecimal(divisor)];
  const shift = dividend.exponent - unit.exponent;
  const scale = 10n ** BigInt(Math.abs(shift));
  return (
    (shift >= 0 ? (dividend.digits * scale) % unit.digits : dividend.digits % (unit.digits * scale)) === 0n
  );
}

/** The number's size is `digits` times ten to the power of `exponent`. */
function toDecimal(value: number): { digits: bigint; exponent: number } {
  const { digits, exponent } = splitNumber(String(value));
  return { digits: BigInt(digits), exponent: exponent - digits.length + 1 };
}
