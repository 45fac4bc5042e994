import { LIMITS } from '@pawl/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LastItemOnly } from './body-buffers.ts';

function kept(text: string, chunkBytes: number) {
  const [buffer, bytes] = [new LastItemOnly('messages'), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += chunkBytes) buffer.add(bytes.subarray(at, at + chunkBytes));
  return buffer.finish()?.toString();
}

test("a body is as it was sent but for its list's earlier items, wherever its chunks end", () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\,[]{}:é', 'messages') });
  const value = fc.oneof(tricky, fc.jsonValue(), fc.record({ messages: fc.array(tricky) }), fc.array(tricky));
  const others = fc.dictionary(
    tricky.filter((key) => key !== 'messages'),
    value,
  );
  fc.assert(
    fc.property(
      others,
      fc.array(value),
      others,
      fc.integer({ min: 1, max: 40 }),
      (before, list, after, size) => {
        const body = (messages) => JSON.stringify({ ...before, messages, ...after }, null, size % 2);
        expect(JSON.parse(kept(body(list), size))).toEqual(JSON.parse(body(list.slice(-1))));
      },
    ),
  );
});

test('only what is kept counts against the limit', () => {
  const large = 'x'.repeat(LIMITS.valueBytes);
  expect(kept(JSON.stringify({ messages: [large, 1] }), 65_536)).toBe('{"messages":[1]}');
  expect(kept(JSON.stringify({ messages: [1, large] }), 65_536)).toBeUndefined();
  expect(kept(JSON.stringify({ large, messages: [1, 2] }), 65_536)).toBeUndefined();
});
