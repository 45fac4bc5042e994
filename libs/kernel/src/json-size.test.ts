import { expect, test, vi } from 'vitest';
import { jsonSize } from './json.ts';

const records = () => Array.from({ length: 500 }, (_, id) => ({ id, name: `row ${id}` }));

test.each([
  'plain [text] ~!#',
  'a "quote"',
  'a \\ backslash',
  'two\nlines\n',
  'größe 😀 \x7f',
  -1.5e-7,
  [null, true, [], {}],
  { 'k"ey': { absent: undefined, rows: records() } },
])('the size of value %# is that of its JSON in UTF-8', (value) => {
  const bytes = Buffer.byteLength(JSON.stringify([value]));

  expect([jsonSize([value], Infinity), jsonSize([value], Infinity)]).toEqual([bytes, bytes]);
});

test('a large variable is walked once, however often the others change around it', () => {
  const read = vi.fn(() => 'text');
  const rows = [...records(), Object.defineProperty({}, 'watched', { get: read, enumerable: true })];

  for (let step = 0; step < 100; step++) jsonSize({ rows, step }, Infinity);
  expect(read).toHaveBeenCalledOnce();
});

test('a size past the limit is the same whether or not a part was measured before', () => {
  const rows = records();
  const first = jsonSize({ rows }, 2000);
  jsonSize({ rows }, Infinity);

  expect(jsonSize({ rows }, 2000)).toBe(first);
});
