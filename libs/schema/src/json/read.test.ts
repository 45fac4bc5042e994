import { expect, test } from 'vitest';
import { parseAnswer } from './answer.ts';
import { readJson } from './read.ts';

test.each(['-1e999', '1190345512876543211'])(
  '%s is refused by name, in a file and in an answer',
  (digits) => {
    const source = `{"a": [0,\n ${digits}]}`;
    const message = `$.a[1] is ${digits}, which cannot be kept exactly as a number. Put it in quotes.`;
    expect(readJson(source).problems).toEqual([{ line: 2, column: 2, message }]);
    expect(parseAnswer(source, {})).toEqual({ problems: [message] });
  },
);

test('an answer that gives a key two values is refused', () => {
  expect(parseAnswer('{"pay": false, "pay": true}', {})).toEqual({ problems: ['$.pay is written twice.'] });
});
