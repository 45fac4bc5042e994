import { expect, test } from 'vitest';
import { counter, gauge, histogram } from './instruments.ts';

const lines = async ({ reading }) =>
  (await reading.get()).values.map(({ metricName = '', labels, value }) => [
    metricName.replace(/^[a-z]+/, ''),
    ...Object.values(labels).map(String),
    value,
  ]);

test('a flood of values is capped, and crowds out neither successes nor another queue', async () => {
  const calls = counter('calls', ['queue', 'code'], 'Help.');
  for (let n = 0; n < 1000; n++) calls.of('tool.a', `CODE_${n}`).add();
  calls.of('tool.a', 'ok').add();
  calls.of('tool.a', 'CODE_0').add();
  calls.of('tool.b', 'CODE_999').add();

  expect(await lines(calls)).toHaveLength(103);
  expect((await lines(calls))[0]).toEqual(['', 'tool.a', 'CODE_0', 2]);
  expect((await lines(calls)).slice(-3)).toEqual([
    ['', 'tool.a', 'other', 900],
    ['', 'tool.a', 'ok', 1],
    ['', 'tool.b', 'CODE_999', 1],
  ]);
});

test.each(['x'.repeat(201), 'two\nlines', '\ud800'])('the value %j is no fit for a label', async (model) => {
  const tokens = counter('tokens', ['model'], 'Help.');
  tokens.of(model).add(5);
  expect(await lines(tokens)).toEqual([['', 'other', 5]]);
});

test("a histogram's buckets include their bound and all below, and a negative value counts as 0", async () => {
  const late = histogram('late', [], [1, 10], 'Help.');
  for (const value of [-3, 1, 2, 50]) late.of().observe(value);
  expect(await lines(late)).toEqual([
    ['_bucket', '1', 2],
    ['_bucket', '10', 3],
    ['_bucket', '+Inf', 4],
    ['_sum', 53],
    ['_count', 4],
  ]);
});

test('a gauge without samples has no series, and one with a plain value has one', async () => {
  expect(await lines({ reading: gauge('slots', 'Help.', []) })).toEqual([]);
  expect(await lines({ reading: gauge('ready', 'Help.', 1) })).toEqual([['', 1]]);
});
