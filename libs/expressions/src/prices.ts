import { STEP, type Meter } from './meter.ts';

type Price = (operands: readonly unknown[], meter: Meter) => number;

function lengthOf(value: unknown): number {
  if (value instanceof Map) return value.size;
  return typeof value === 'string' || Array.isArray(value) ? value.length : 0;
}

const readAll: Price = (operands, meter) => operands.reduce<number>((sum, it) => sum + meter.sizeOf(it), 0);
const readKey: Price = ([, key], meter) => meter.sizeOf(key);
const search: Price = ([text, part]) => lengthOf(text) * (1 + lengthOf(part) / 16);

/** The operations whose work is not in proportion to the size of their operands. */
const PRICES = new Map<string, Price>([
  ['[]', readKey],
  ['[?]', readKey],
  ['in', ([item, within], meter) => readAll(within instanceof Map ? [item] : [item, within], meter)],
  ['size', ([value]) => (typeof value === 'string' ? value.length : 0)],
  ['dyn', () => 0],
  ['contains', search],
  ['indexOf', search],
  ['lastIndexOf', search],
  ['split', search],
  ['join', ([list, separator], meter) => meter.sizeOf(list) + lengthOf(list) * lengthOf(separator)],
  // The library reads a duration with a pattern that backtracks.
  ['duration', ([text]) => lengthOf(text) ** 3],
]);

/** What an operator or a function costs, known before it runs. */
export function priceOf(operation: string, operands: readonly unknown[], meter: Meter): number {
  const inTimeZone = operands[0] instanceof Date && typeof operands[1] === 'string';
  return (inTimeZone ? 1000 * STEP : 0) + (PRICES.get(operation) ?? readAll)(operands, meter);
}
