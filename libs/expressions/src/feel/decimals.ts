/**
 * FEEL's numbers are decimals, and the library's are doubles, in which `19.99 * 100` is less than 1999.
 * These functions work on a number as it is written, and give the double that is nearest to the result.
 */
import { isExactNumber } from '@pawl/schema';
import { BigNumber } from 'bignumber.js';
import { evaluate, FeelFunction } from 'feelin';

interface Correction {
  readonly name: string;
  /** Matches an expression that calls it. */
  readonly call: RegExp;
  readonly plain: (...args: unknown[]) => unknown;
  readonly bound: FeelFunction;
}

const Decimal = BigNumber.clone({ DECIMAL_PLACES: 40 });
/** A double holds any 15 digits. A fraction with more is already rounded, as `100 / 3` is. */
const SURE_DIGITS = 15;
const LARGEST_SCALE = 400;
const LARGEST_POWER = 64;

/** Each gives nothing where no decimal is exact, as for `1 / 3`. */
const OPERATORS: Readonly<Record<string, (a: BigNumber, b: number) => BigNumber | undefined>> = {
  '+': (a, b) => a.plus(b),
  '-': (a, b) => a.minus(b),
  '*': (a, b) => a.times(b),
  '/': (a, b) => [a.div(b)].find((quotient) => quotient.times(b).eq(a)),
  '**': (a, b) => (Number.isInteger(b) && b >= 0 && b <= LARGEST_POWER ? a.pow(b) : undefined),
};

const ROUNDINGS = {
  decimal: Decimal.ROUND_HALF_EVEN,
  floor: Decimal.ROUND_FLOOR,
  ceiling: Decimal.ROUND_CEIL,
  'round up': Decimal.ROUND_UP,
  'round down': Decimal.ROUND_DOWN,
  'round half up': Decimal.ROUND_HALF_UP,
  'round half down': Decimal.ROUND_HALF_DOWN,
};

/** Operands that are not two numbers, such as dates, are left to the library's own operator. */
export function calculate(a: unknown, operator: string, b: unknown, library: FeelFunction): unknown {
  const exact = isSure(a) && isSure(b) ? OPERATORS[operator]?.(new Decimal(a), b) : undefined;
  return exact ? toNumber(exact) : checkFinite(library.invoke([a, b]));
}

/** JSON would store a number that is not finite as null. */
export function checkFinite(value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new Error(`it gives ${value}, which is no FEEL number`);
}

const CORRECTIONS: readonly Correction[] = [
  correct('sum', ['...list'], (args) => {
    const terms = args.flat();
    if (terms.length === 0 || !terms.every(isSure)) return undefined;
    return toNumber(terms.reduce((sum, term) => sum.plus(term), new Decimal(0)));
  }),
  correct('number', ['from', 'grouping separator', 'decimal separator'], ([text, grouping, point], value) => {
    if (typeof text !== 'string' || typeof value !== 'number') return undefined;
    const ungrouped = typeof grouping === 'string' ? text.replaceAll(grouping, '') : text;
    const digits = (typeof point === 'string' && point ? ungrouped.replace(point, '.') : ungrouped).trim();
    // The library reads "" as 0, and "0x10" as 16.
    return /^[+-]?\.?\d[\d.eE+-]*$/.test(digits) ? parseNumber(digits) : null;
  }),
  ...Object.entries(ROUNDINGS).map(([name, mode]) =>
    correct(name, ['n', 'scale'], ([number, given], value) => {
      const scale = given ?? 0;
      if (typeof value !== 'number' || !isSure(number) || !isSure(scale)) return undefined;
      if (!Number.isInteger(scale) || Math.abs(scale) > LARGEST_SCALE) return undefined;
      return new Decimal(number).shiftedBy(scale).integerValue(mode).shiftedBy(-scale).toNumber();
    }),
  ),
];

/**
 * What replaces the library's functions of the same names in an expression. A call needs a `FeelFunction`, which
 * binds named arguments. A name that is not called may be a variable that is not set, and a plain function gives null.
 */
export function decimalFunctionsFor(source: string): Record<string, unknown> {
  return Object.fromEntries(
    CORRECTIONS.map(({ name, call, plain, bound }) => [name, call.test(source) ? bound : plain]),
  );
}

/** Throws for a number that a double would change. */
export function parseNumber(digits: string): number {
  const written = new Decimal(digits).toString();
  if (isExactNumber(written)) return Number(written);
  throw new Error(`${digits.slice(0, 60)} cannot be kept exactly as a number; keep it as text`);
}

/** A built-in function whose value is replaced wherever `exact` gives one. `parameters` has FEEL's names for them. */
function correct(
  name: string,
  parameters: string[],
  exact: (args: unknown[], value: unknown) => unknown,
): Correction {
  const builtIn = evaluate(name).value as (...args: unknown[]) => unknown;
  const corrected = (...args: unknown[]): unknown => {
    const value = builtIn(...args);
    const better = exact(args, value);
    return better === undefined ? value : better;
  };
  const call = new RegExp(`\\b${name.replaceAll(' ', '\\s+')}\\s*\\(`);
  return { name, call, plain: corrected, bound: new FeelFunction(corrected, parameters) };
}

function isSure(value: unknown): value is number {
  if (typeof value !== 'number' || !Number.isFinite(value)) return false;
  return Number.isInteger(value) || new Decimal(value).precision() <= SURE_DIGITS;
}

/** A fraction may be rounded. A whole number is a count or an id, so it may not. */
function toNumber(result: BigNumber): number {
  return result.isInteger() ? parseNumber(result.toString()) : result.toNumber();
}
