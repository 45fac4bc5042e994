import { expect, test } from 'vitest';
import { nestsDeeperThan, sameJson, wellFormed } from './json.ts';

test('nesting is measured without following it past the limit', () => {
  const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  expect([64, 65, 1_000_000].map((depth) => nestsDeeperThan(nested(depth), 64))).toEqual([false, true, true]);
});

test('half a surrogate pair is replaced in keys and strings, and __proto__ stays a key', () => {
  const value = JSON.parse('{"\\ud83d":["\\ude00😀"],"__proto__":1}');
  expect(JSON.stringify(wellFormed(value))).toBe('{"\ufffd":["\ufffd😀"],"__proto__":1}');
});

test.each([
  [{ a: 1, b: [2] }, { b: [2], a: 1, c: undefined }, true],
  [[1, 2], [2, 1], false],
  [{ a: null }, {}, false],
  [[], {}, false],
  [JSON.parse('{"__proto__":{}}'), {}, false],
])('sameJson(%j, %j) is %j', (a, b, same) => {
  expect([sameJson(a, b), sameJson(b, a)]).toEqual([same, same]);
});
