import fc from 'fast-check';
import { expect, test } from 'vitest';
import { skippingThinkBlock, withoutThinkBlock } from './think-block.ts';

const ANSWERS = [
  ['\n<think>\nMaybe {"days": 9}.\n</think>\n\n{"days": 2}', '{"days": 2}'],
  ['<think></think>Yes, </think> closes it.', 'Yes, </think> closes it.'],
  [' Write <think>this</think> first.', ' Write <think>this</think> first.'],
  ['<thing> is a tag.', '<thing> is a tag.'],
];

test.each(ANSWERS)('the answer in %j is %j, however a stream cuts it', (text, answer) => {
  expect(withoutThinkBlock(text, false)).toBe(answer);
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      let heard = '';
      const add = skippingThinkBlock((piece) => (heard += piece));
      const ends = [...cuts.sort((a, b) => a - b), text.length];
      ends.forEach((end, index) => add(text.slice(ends[index - 1] ?? 0, end)));
      expect(heard).toBe(answer);
    }),
  );
});

test('a closing tag alone ends the reasoning only before JSON', () => {
  const text = 'Maybe nine.\n</think>\n\n{"days": 2}';
  expect([withoutThinkBlock(text, true), withoutThinkBlock(text, false)]).toEqual(['{"days": 2}', text]);
  expect(withoutThinkBlock('{"tag": "</think>"}', true)).toBe('{"tag": "</think>"}');
});
