import { expect, test, vi } from 'vitest';
import { openStore, spec } from '../core.fixture.ts';

const LONG = 'Long. '.repeat(20_000);

test('versions share a file, and the same content is not written again', async () => {
  const store = openStore();
  const put = vi.spyOn(store.broker.blobs, 'put');
  for (const note of ['One.', 'Two.'])
    await store.process().definitions.publish({ ...spec(), files: { 'long.md': LONG, 'note.md': note } });
  const keysOfLong = put.mock.calls.filter(([, { length }]) => length === LONG.length).map(([key]) => key);
  expect(new Set(keysOfLong).size).toBe(1);

  put.mockClear();
  const again = { ...spec(), files: { 'note.md': 'Two.', 'long.md': LONG } };
  expect((await store.process().definitions.deploy(again, 1)).version).toBe(2);
  expect(put).not.toHaveBeenCalled();
});

test('a process that folds the log neither reads nor holds a file or its name', async () => {
  const store = openStore();
  await store.process().definitions.publish({ ...spec(), files: { 'long.md': LONG } });
  const get = vi.spyOn(store.broker.blobs, 'get');
  const histories = await store.process().definitions.histories();
  expect(histories).toHaveLength(1);
  expect(JSON.stringify(histories)).not.toMatch(/long\.md|Long\. /);
  expect(get).not.toHaveBeenCalled();
});

test('no version is made if a file cannot be stored', async () => {
  const store = openStore();
  vi.spyOn(store.broker.blobs, 'put').mockRejectedValueOnce(new Error('The disk is full.'));
  const { definitions } = store.process();
  await expect(definitions.publish({ ...spec(), files: { 'a.md': 'A.' } })).rejects.toThrow('full');
  expect(await definitions.histories()).toEqual([]);
});
