import { Meter } from '@pawl/expressions';
import { expect, test } from 'vitest';
import { valueOf } from './term.ts';

const variables = { price: 19.99, id: '1190345512876543211', 'net-sum': 5, lines: [{ n: 0.1 }, { n: 0.2 }] };
const feel = (source) => valueOf(`=${source}`, { variables, context: {}, at: 0, meter: new Meter() });

test.each([
  ['0.1 + 0.2 = 0.3', true],
  ['floor(price * 100)', 1999],
  ['1000.1 - 1000', 0.1],
  ['0.3 / 0.1', 3],
  ['1.1 ** 2', 1.21],
  ['100 / 3 * 3', 100],
  ['1 + 2 * (3 - -4) - -price', 34.99],
  ['net-sum * 2 // twice', 10],
  ['1 /* one */ + 2', 3],
  ['[sum(lines.n), sum(0.1, 0.2), sum([]), sum(["1"])]', [0.3, 0.3, null, null]],
  ['for line in lines[n * 3 = 0.3] return { a: line.n + 1, b: a * 3 }', [{ a: 1.1, b: 3.3 }]],
  [
    '[round half up(1.005, 2), decimal(n: 1.015, scale: 2), ceiling(1.1, 2), floor(-1.5)]',
    [1.01, 1.02, 1.1, -2],
  ],
  ['[1e3, 1.5e3, 1e21, 1e-7, - 5, .5, 007]', [1000, 1500, 1e21, 1e-7, -5, 0.5, 7]],
  ['price > 1e3', false],
  ['price in [1 + 1..20]', true],
  ['[number("1.000,5", ".", ","), number("-3"), number(""), number("0x10")]', [1000.5, -3, null, null]],
  ['[1 / 0, missing + 1, "a" + 1, "a" + "b"]', [null, null, null, 'ab']],
  ['date("2030-01-31") + duration("P1D")', '2030-02-01'],
  ['duration("PT1S") - duration("PT2.5S")', '-PT1.5S'],
])('%s is %j', (source, value) => {
  expect(feel(source)).toEqual(value);
});

test.each([
  ['1190345512876543211', '1190345512876543211 cannot be kept exactly'],
  ['number(id)', '1190345512876543211 cannot be kept exactly'],
  ['9007199254740992 + 1', '9007199254740993 cannot be kept exactly'],
  ['10 ** 999', 'it gives Infinity'],
  ['{ a: exp(1000) }', 'it gives Infinity'],
  ['(-8) ** 0.5', 'it gives NaN'],
])('%s is an error', (source, reason) => {
  expect(() => feel(source)).toThrow(reason);
});
