import { expect, test } from 'vitest';
import { counter, histogram } from './instruments.ts';

const lines = (metric) =>
  metric.read().samples.map(({ suffix = '', labels, value }) => [suffix, ...Object.values(labels), value]);

test('a flood of values is capped, and crowds out neither successes nor another queue', () => {
  const calls = counter('calls', ['queue', 'code'], '');
  for (let n = 0; n < 1000; n++) calls.of('tool.a', `CODE_${n}`).add();
  calls.of('tool.a', 'ok').add();
  calls.of('tool.a', 'CODE_0').add();
  calls.of('tool.b', 'CODE_999').add();

  expect(lines(calls)).toHaveLength(103);
  expect(lines(calls)[0]).toEqual(['', 'tool.a', 'CODE_0', 2]);
  expect(lines(calls).slice(-3)).toEqual([
    ['', 'tool.a', 'other', 900],
    ['', 'tool.a', 'ok', 1],
    ['', 'tool.b', 'CODE_999', 1],
  ]);
});

test.each(['x'.repeat(201), 'two\nlines', '\ud800'])('the value %j is no fit for a label', (model) => {
  const tokens = counter('tokens', ['model'], '');
  tokens.of(model).add(5);
  expect(lines(tokens)).toEqual([['', 'other', 5]]);
});

test("a histogram's buckets include their bound and all below, and a negative value counts as 0", () => {
  const late = histogram('late', [], [1, 10], '');
  for (const value of [-3, 1, 2, 50]) late.of().observe(value);
  expect(lines(late)).toEqual([
    ['_bucket', '1', 2],
    ['_bucket', '10', 3],
    ['_bucket', '+Inf', 4],
    ['_sum', 53],
    ['_count', 4],
  ]);
});
