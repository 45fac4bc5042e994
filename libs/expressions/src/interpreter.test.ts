import { LIMITS } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { evaluate } from './expression.ts';
import { Meter } from './meter.ts';

const VARIABLES = { name: 'Ada', counts: [0, 1, 2], order: { id: 7, lines: [{ sku: 'a' }] } };

// A stored run that came close to the budget replays alike only while these costs stay as they are.
test.each([
  ['missing || true', true, 3296],
  ['missing && false', false, 3296],
  ['true ? 1 : missing', 1, 96],
  ['counts.exists(n, 2 / n == 1)', true, 10304],
  ['counts.all(n, 2 / n == 2)', false, 10304],
  ['counts.exists_one(n, n > 1)', true, 576],
  ['counts.map(n, n > 0, n * 2)', [2, 4], 784],
  ['counts.map(n, counts.filter(n, n > 1) + [n])[0]', [2, 0], 2432],
  ['order.map(key, key)', ['id', 'lines'], 249],
  ['cel.bind(name, name + "!", name + name)', 'Ada!Ada!', 244],
  ['[has(order.id), has(order.?payer.id)]', [true, false], 176],
  ['order.?payer.id.or(order.?id).orValue(missing)', 7, 224],
  ['type(order.lines[0].sku) == string', true, 257],
])('%s gives %j and costs %i', (source, value, cost) => {
  const meter = new Meter();
  expect(evaluate(source, VARIABLES, meter)).toEqual(value);
  expect(Math.round(meter.used * 4 * LIMITS.valueBytes)).toBe(cost);
});

test.each([
  ['missing || false', '"missing" is not set'],
  ['name && true', "Logical operator requires bool operands, got 'string'"],
  ['name ? 1 : 2', "Ternary condition must be bool, got 'string'"],
  ['counts.all(n, 2 / n > 0)', 'division by zero'],
  ['counts.exists_one(n, 2 / n == 1)', 'division by zero'],
  ['counts.filter(n, n)', "filter(var, predicate) predicate must return bool, got 'int'"],
  ['name.map(n, n)', "Expression of type 'string' cannot be range of a comprehension"],
  ['has(order.payer.id)', 'No such key: payer'],
  ['name + 1', 'no such overload: dyn<string> + int'],
  ['counts.map(n, n).join(",")', 'list must contain only strings'],
])('%s fails with: %s', (source, reason) => {
  expect(() => evaluate(source, VARIABLES)).toThrow(reason);
});
