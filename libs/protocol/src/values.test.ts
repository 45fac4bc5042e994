import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { decodeEntry, FORMAT_VERSION } from './entry.ts';
import { Values } from './values.ts';
import { wire } from './wire.ts';

function store() {
  const blobs = new Map();
  const values = new Values({
    put: async (key, content) => void blobs.set(key, content),
    get: async (key) => blobs.get(key),
  });
  return { values, stored: () => [...blobs.values()].reduce((sum, { length }) => sum + length, 0) };
}

test('any value comes back the same, from less than half a message', async () => {
  const large = fc
    .tuple(fc.constantFrom('x', '\0', '😀'), fc.integer({ min: 20_000, max: 70_000 }))
    .map(([text, n]) => text.repeat(n));
  const key = fc.oneof(fc.string(), fc.constant('__proto__'));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      large,
      fc.array(tie('value'), { maxLength: 4 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  const roundTrip = fc.asyncProperty(value, fc.boolean(), async (original, deflate) => {
    const { values } = store();
    const bytes = wire.Value.encode(await values.encode('r', original, { deflate })).finish();
    expect(bytes.length).toBeLessThan(400_000);
    expect(JSON.stringify(await values.decode(wire.Value.decode(bytes))) === JSON.stringify(original)).toBe(
      true,
    );
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 150 });
});

test.each([
  ['string', 'x'.repeat(500_000)],
  ['array of small things', Array.from({ length: 40_000 }, (_, id) => ({ id }))],
])('a large %s is stored once, wherever it appears', async (_, large) => {
  const { values, stored } = store();
  await values.encode('r', large);
  const once = stored();
  await values.encode('r', { input: { large }, events: [{ data: large }] });
  expect([once >= 500_000, stored()]).toEqual([true, once]);
});

test('an entry from a later release is refused, not misread', async () => {
  const bytes = wire.Entry.encode({ formatVersion: FORMAT_VERSION + 1 }).finish();
  await expect(decodeEntry(store().values, bytes)).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' });
});

test('a heavy part that a value holds many times is serialised once', async () => {
  const { values } = store();
  const toJSON = vi.fn(() => 'watched');
  const rows = [Object.defineProperty({}, 'toJSON', { value: toJSON }), ...Array(10_000).fill('some text')];

  const encoded = await values.encode('r', { input: rows, events: [{ board: rows }, { args: rows }] });

  expect(toJSON).toHaveBeenCalledOnce();
  const copy = ['watched', ...rows.slice(1)];
  expect(await values.decode(encoded)).toEqual({ input: copy, events: [{ board: copy }, { args: copy }] });
});
