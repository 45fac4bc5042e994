import { expect, test } from 'vitest';
import { parseAnswer } from './answer.ts';
import { readJson } from './read.ts';

test('a number that would be stored as null is refused, in a file and in an answer', () => {
  const source = '{"a": [0,\n -1e999]}';
  expect(readJson(source).problems).toEqual([
    { line: 2, column: 2, message: '$.a[1] is too large a number.' },
  ]);
  expect(parseAnswer(source, {})).toEqual({ problems: ['it holds too large a number'] });
});
