import { expect, test } from 'vitest';
import { Meter } from '../meter.ts';
import { evaluateFeel } from './evaluate.ts';

const evaluate = (source, variables) =>
  evaluateFeel(source, { variables, context: {}, at: 0, meter: new Meter() });

test.each(['xs[i]', 'xs[i - 1].n + 1', 'order.lines[i].n > 3'])(
  '%s reads no other item when it is evaluated again',
  (source) => {
    let reads = 0;
    const xs = Array.from({ length: 200 }, (_, n) => ({
      get n() {
        reads += 1;
        return n;
      },
    }));
    const variables = { xs, order: { lines: xs } };
    evaluate(source, { ...variables, i: 2 });
    reads = 0;
    evaluate(source, { ...variables, i: 7 });
    expect(reads).toBeLessThan(20);
  },
);

const VARIABLES = {
  xs: [{ n: 1, 'first name': 'Ana', i: 3 }, { n: 2 }, null, [5, 6], 'text'],
  ns: [3, 1, 2],
  i: 1,
  half: 1.5,
  word: 'one',
};

test.each([
  ['xs[i].n', 1],
  ['xs[i+1].n', 2],
  ['xs[-1]', 'text'],
  ['xs[i - 1]', null],
  ['xs[9]', null],
  ['xs[3]', null],
  ['xs[4][2]', 6],
  ['xs[i].first name', 'Ana'],
  ['ns[half]', null],
  ['ns[word]', []],
  ['word[1]', 'one'],
  ['ns[ns[i]]', 2],
  ['ns[i] + count(ns) - ns[2]', 5],
  ['if ns[i] > 2 and ns[2] = 1 then ns[3] else 0', 2],
  ['for i in [2, 3] return ns[i]', [1, 2]],
  ['{ i: 2, picked: ns[i] }.picked', 1],
  ['ns[item > ns[3]]', [3]],
  ['"ns[i]"', 'ns[i]'],
])('%s is %j', (source, value) => {
  expect(evaluate(source, VARIABLES)).toMatchObject({ value, problem: undefined });
});
