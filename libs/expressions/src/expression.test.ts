import { expect, test } from 'vitest';
import { checkExpression, evaluate } from './expression.ts';

test('a reason stays short, however long the name or the key in it', () => {
  const key = 'x'.repeat(3000);
  expect(checkExpression(key, ['args'])).toMatch(/^"x{80}…" is not one of args$/);
  expect(() => evaluate('order[key]', { order: {}, key })).toThrow(/No such key: x{187}…\.$/);
});

test('an index that is no scalar is named as the fault, which || can still absorb', () => {
  expect(() => evaluate('order[order]', { order: {} })).toThrow(
    'an index must be a string, a number or a bool',
  );
  expect(evaluate('order[order] || true', { order: {} })).toBe(true);
});

test('an empty list has the size 0', () => {
  expect(() => evaluate('lines[0]', { lines: [] })).toThrow('index 0 >= size 0.');
});
