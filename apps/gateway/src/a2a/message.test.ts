import { Message } from '@a2a-js/sdk';
import { expect, test } from 'vitest';
import { replyOf, valuesOf } from './message.ts';

const message = (...parts) => Message.fromJSON({ parts });

test('a long id that is typed as a reply stays text, and one inside JSON is refused', () => {
  expect(replyOf(message({ text: '1190345512876543211' }))).toBe('1190345512876543211');
  expect(() => replyOf(message({ text: '{"id": 1190345512876543211}' }))).toThrow(
    '$.id is 1190345512876543211',
  );
});

test('two parts that give one field different values are refused', () => {
  expect(() => valuesOf(message({ data: { sum: 1 } }, { data: { sum: 9000 } }))).toThrow(
    'give "sum" a value',
  );
});
