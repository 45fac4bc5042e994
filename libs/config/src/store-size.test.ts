import { expect, test } from 'vitest';
import { storeSize } from './store-size.ts';

test.each([
  ['20GB', 20 * 2 ** 30],
  ['1.5 GiB', 1.5 * 2 ** 30],
  ['64mb', 64 * 2 ** 20],
  [5_000_000, 5_000_000],
])('%j is %d bytes', (size, bytes) => {
  expect(storeSize.parse(size)).toBe(bytes);
});

test.each(['20', '20G', 'lots', '-1GB', '512KB', '99999TB', 20, true])('%j is refused', (size) => {
  expect(storeSize.safeParse(size).error.issues[0].message).toContain('such as 20GB');
});
