import { Message } from '@a2a-js/sdk';
import { expect, test } from 'vitest';
import { answerIn, replyOf, valuesOf } from './message.ts';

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

test("files keep their places among a prompt's texts, for an agent alone", () => {
  const photo = { raw: 'AAEC', mediaType: 'image/png', filename: 'crack.png' };
  const sent = message({ text: 'Before.' }, photo, { data: { order: 7 } }, { text: 'After.' });
  expect(valuesOf(sent, { takesFiles: true })).toEqual({
    order: 7,
    prompt: [
      { type: 'text', text: 'Before.' },
      { type: 'file', mediaType: 'image/png', data: 'AAEC', name: 'crack.png' },
      { type: 'text', text: 'After.' },
    ],
  });
  expect(() => valuesOf(sent)).toThrow('Only an agent takes files');
  expect(() => replyOf(message(photo))).toThrow('Only an agent takes files');
});

test.each([
  [{ url: 'https://files.example/a.png', mediaType: 'image/png' }, 'fetches no URL'],
  [{ raw: 'AAEC' }, 'must have a mediaType'],
  [{ data: { colour: 'red' } }, 'text and file parts'],
])('the part %j is no answer to an agent', (part, reason) => {
  expect(() => answerIn(message(part))).toThrow(reason);
});
