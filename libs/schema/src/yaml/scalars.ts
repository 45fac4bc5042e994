import { isScalar, visit, type Document } from 'yaml';
import { BOUNDS } from '../json-schema/upgrade.ts';
import { isExactNumber } from '../json/numbers.ts';

const LEADING_ZERO = /^[+-]?0\d/;
const OTHER_BASE = /^0[xo]/;

/**
 * Makes text of each number that would lose digits as one, such as a 64-bit id or `007`. A field that needs a
 * number then refuses it. A schema's bound stays a number, since the nearest double serves for a comparison.
 */
export function keepDigits(document: Document): void {
  visit(document, {
    Scalar(_key, scalar, ancestors) {
      const { value, source } = scalar;
      if (typeof value !== 'number' || !Number.isFinite(value) || source === undefined) return;
      const { key } = ancestors.at(-1) as { key?: unknown };
      const isBound = isScalar(key) && BOUNDS.includes(String(key.value));
      if (!isBound && losesDigits(source, value)) scalar.value = source;
    },
  });
}

function losesDigits(source: string, value: number): boolean {
  if (OTHER_BASE.test(source)) return !Number.isSafeInteger(value);
  // YAML also allows `+1`, `.5` and `5.`, which JSON does not.
  const asJson = source
    .replace(/^\+/, '')
    .replace(/^(-?)\./, '$10.')
    .replace(/\.(?!\d)/, '');
  return LEADING_ZERO.test(source) || !isExactNumber(asJson);
}
