import { expect, test } from 'vitest';
import { evaluateFeel } from './evaluate.ts';

const valueOf = (source) =>
  evaluateFeel(source, { variables: {}, context: {}, at: 0, meter: { charge() {} } }).value;

test.each([
  ['sum(list: [0.1, 0.2])', 0.3],
  ['sum(0.1, 0.2)', 0.3],
  ['number(decimal separator: ",", from: "1.000,5", grouping separator: ".")', 1000.5],
  ['round half up(scale: 2, n: 1.005)', 1.01],
  ['floor(n: 1.5)', 1],
  ['floor(number: 1.5)', null],
  ['floor(1.5, 0, 0)', null],
  ['{ total: sum, result: total([0.1, 0.2]) }.result', 0.3],
])('a corrected function binds its arguments as FEEL does: %s', (source, value) => {
  expect(valueOf(source)).toBe(value);
});

test('a variable that is not set, and is named like a corrected function, gives null', () => {
  expect(valueOf('[sum, number, floor]')).toEqual([null, null, null]);
});
