import { expect, test } from 'vitest';
import { readNumber } from './read-number.ts';

test.each([
  [' 19.50 ', 19.5],
  ['-3', -3],
  ['0.250', 0.25],
  ['', undefined],
])('%j is read as %s', (typed, value) => {
  expect(readNumber(typed, {})).toEqual({ value });
});

test.each([
  ['19,50', {}, 'at most one point'],
  ['1e3', {}, 'at most one point'],
  ['1.500', {}, 'Write 1500 or 1.5.'],
  ['9007199254740993', {}, 'more digits'],
  ['2.5', { type: 'integer' }, 'whole number'],
  ['-1', { minimum: 0 }, 'at least 0'],
  ['11', { maximum: 10 }, 'at most 10'],
])('%j is refused for the schema %j', (typed, schema, problem) => {
  expect(readNumber(typed, schema).problem).toContain(problem);
});
