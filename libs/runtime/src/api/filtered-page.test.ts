import { expect, test, vi } from 'vitest';
import { filteredPage } from './filtered-page.ts';

function numbers(count) {
  return vi.fn(async ({ limit, cursor = '0' }) => {
    const last = Math.min(Number(cursor) + limit, count);
    const items = Array.from({ length: last - Number(cursor) }, (_, n) => Number(cursor) + n + 1);
    return { items, next: last < count ? String(last) : null };
  });
}

const multiplesOf = (step) => async (n) => (n % step === 0 ? n : undefined);

test.each([1, 2, 7, 199, 450, 2000])(
  'pages that keep one item in %i are full, and end on a kept one',
  async (step) => {
    const seen = [];
    let cursor;
    do {
      const { items, next } = await filteredPage(numbers(1000), multiplesOf(step), { limit: 3, cursor });
      if (next !== null) expect([items.length, next]).toEqual([3, String(items.at(-1))]);
      expect(items.length).toBeLessThanOrEqual(3);
      seen.push(...items);
      cursor = next ?? undefined;
    } while (cursor);
    expect(seen).toEqual(Array.from({ length: Math.floor(1000 / step) }, (_, n) => (n + 1) * step));
  },
);

test('a page that keeps everything is one read, and a sparse one is read in batches', async () => {
  const [dense, sparse] = [numbers(1000), numbers(1000)];
  await filteredPage(dense, multiplesOf(1), { limit: 50 });
  await filteredPage(sparse, multiplesOf(900), { limit: 1 });
  expect([dense.mock.calls.length, sparse.mock.calls.length]).toEqual([1, 6]);
});
