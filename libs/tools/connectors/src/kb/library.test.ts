import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callContext, folderOf } from '../call.fixture.ts';
import { createToolbox } from '../toolbox.ts';
import { kbConnector } from './connector.ts';
import { Library } from './library.ts';
import { scan } from './scan.ts';

const MIB = 1024 * 1024;

/** Each row has an id that no other has, which is what an index pays most for. */
const table = (name, rows) => Array.from({ length: rows }, (_, row) => `${name}${row},parcel\n`).join('');

async function searched(library) {
  await library.refresh();
  const found = new Set(library.search('parcel', 1000).map(({ path }) => path));
  return { found: [...found].sort(), skipped: library.skipped().map(({ path }) => path) };
}

test('a full index leaves out the largest documents, names them, and still lets them be read', async () => {
  const dir = folderOf({ 'a.csv': table('a', 900), 'b.csv': table('b', 800), 'z.md': 'A parcel.' });
  const library = new Library(dir, MIB);
  expect(await searched(library)).toEqual({ found: ['b.csv', 'z.md'], skipped: ['a.csv'] });
  expect(library.skipped()[0].problem).toContain('does not fit in the search index of 1 MiB');
  expect((await library.read('a.csv')).text).toBe(table('a', 900));
});

test('after any change, the index holds what a new one would', async () => {
  const dir = folderOf({ 'a.csv': table('a', 900) });
  const library = new Library(dir, MIB);
  for (const [change, found] of [
    [() => undefined, ['a.csv']],
    [() => writeFileSync(join(dir, 'b.csv'), table('b', 800)), ['b.csv']],
    [() => writeFileSync(join(dir, 'c.csv'), table('c', 5000)), ['b.csv']],
    [() => rmSync(join(dir, 'b.csv')), ['a.csv']],
  ]) {
    change();
    const now = await searched(library);
    expect(now.found).toEqual(found);
    expect(now).toEqual(await searched(new Library(dir, MIB)));
  }
});

test('two tables of 15 MB are named, and the handbook beside them is searched', async () => {
  const dir = folderOf({
    'a.csv': table('a', 1_000_000),
    'b.csv': table('b', 1_000_000),
    'z.md': 'A parcel.',
  });
  const toolbox = createToolbox([await kbConnector({ dir })]);
  expect((await toolbox.call('kb:search', { query: 'parcel' }, callContext())).value).toEqual({
    results: [{ path: 'z.md', offset: 0, snippet: 'A parcel.' }],
    skipped: ['a.csv', 'b.csv'].map((path) => ({ path, problem: expect.stringContaining('256 MiB') })),
  });
});

test('a search counts the skipped documents that it does not name', async () => {
  const files = Array.from({ length: 13 }, (_, n) => [`${n}.txt`, Buffer.from([0xff])]);
  const toolbox = createToolbox([await kbConnector({ dir: folderOf(Object.fromEntries(files)) })]);
  const { value } = await toolbox.call('kb:search', { query: 'parcel' }, callContext());
  expect(value).toMatchObject({ skipped: { length: 10 }, moreSkipped: 3 });
});

test('a scan stops at its most entries, and names the folder that has more', async () => {
  const dir = folderOf({ 'a.md': '', 'many/b.md': '', 'many/c.md': '', 'many/d.md': '' });
  const { files, skipped } = await scan(dir, undefined, 3);
  expect(files.size).toBe(2);
  expect([...skipped]).toEqual([['many/', '2 of its entries are past the 3 that are searched']]);
});
