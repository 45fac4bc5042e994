import { compareNumber } from 'lossless-json';
import { excerpt } from '../problem.ts';

/** Longer than any double written out in full. It bounds the comparison's cost. */
const LONGEST_NUMBER = 400;

/**
 * Whether a number in JSON's syntax has the same value after it is read as a double and written again.
 * `1.10` and `6e23` have; most 64-bit ids and `1e-999` have not.
 */
export function isExactNumber(digits: string): boolean {
  const number = Number(digits);
  if (!Number.isFinite(number) || digits.length > LONGEST_NUMBER) return false;
  if (number === 0) return !/^[^eE]*[1-9]/.test(digits);
  const written = String(number);
  return written === digits || compareNumber(digits, written) === 0;
}

/** The rest of a sentence that starts with the place of a number that is not exact. */
export function describeInexactNumber(digits: string): string {
  return `is ${excerpt(digits, 60)}, which cannot be kept exactly as a number. Put it in quotes.`;
}
