import { expect, test } from 'vitest';
import { questionFor } from './follow/questions.ts';
import { jsonObject } from './json-option.ts';

const LONG_ID = '{"order": 1190345512876543211}';

test('an option with a number that would change is refused by name', () => {
  expect(() => jsonObject('--context')(LONG_ID)).toThrow('In --context, $.order is 1190345512876543211');
});

test('an answer at the terminal with a number that would change is not sent', () => {
  expect(() => questionFor({ kind: 'input' }).read(LONG_ID)).toThrow('$.order is 1190345512876543211');
});
