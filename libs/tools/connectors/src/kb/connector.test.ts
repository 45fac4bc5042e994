import { renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import files from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { basename, join } from 'node:path';
import { LIMITS } from '@pawl/kernel';
import { expect, onTestFinished, test, vi } from 'vitest';
import { callContext, coded, folderOf } from '../call.fixture.ts';
import { createToolbox } from '../toolbox.ts';
import { kbConnector } from './connector.ts';

async function open(dir) {
  const toolbox = createToolbox([await kbConnector({ dir })]);
  const search = (query, limit) => toolbox.call('kb:search', { query, limit }, callContext());
  return {
    search,
    paths: async (query, limit) => (await search(query, limit)).value.results.map(({ path }) => path),
    read: (path, offset) => toolbox.call('kb:read', { path, offset }, callContext()),
  };
}

const FILLER = 'Nothing of note is said in this paragraph.\n\n'.repeat(1000);

test('a hit in a long document shows the passage, and reading can start there', async () => {
  const kb = await open(folderOf({ 'guide/all.md': `${FILLER}Refunds take five days.\n\n${FILLER}` }));
  const [hit, ...others] = (await kb.search('refund')).value.results;

  expect(others).toEqual([]);
  expect(hit).toMatchObject({
    path: 'guide/all.md',
    snippet: expect.stringContaining('Refunds take five days.'),
  });
  expect((await kb.read(hit.path, hit.offset)).value.text.slice(0, hit.snippet.length)).toBe(hit.snippet);
});

test.each([
  ['CREME brulee', 'menu.txt'],
  ['résumé', 'hiring.md'],
  ['warrenty', 'terms.md'],
  ['hiring', 'hiring.md'],
  ['返金', 'ja.md'],
  ['strasse', 'de.md'],
  ['FUSS', 'de.md'],
  ['Maß', 'ch.md'],
  ['Versicherung', 'de.md'],
  ['Ver\u00ADtrag', 'ch.md'],
  ['how do I get to the warranty', 'terms.md'],
])('a search for "%s" finds %s first', async (query, path) => {
  const kb = await open(
    folderOf({
      'menu.txt': 'Crème brûlée. How do I cook it, and how do I add to the menu?',
      'hiring.md': 'Send a resume.',
      'terms.md': '|`warranty`|two years|',
      'de.md': 'Zu Fuß auf der Straße zur Ver\u00ADsi\u00ADche\u00ADrung.',
      'ch.md': 'Ein Vertrag nach Mass.',
      'ja.md': '商品の返金について',
    }),
  );
  expect(await kb.paths(query, 1)).toEqual([path]);
});

test('a file saved on Windows reads like a clean one', async () => {
  const kb = await open(folderOf({ 'NOTES.TXT': '\uFEFFone\r\ntwo\r\n' }));
  expect((await kb.read('./NOTES.TXT')).value).toEqual({
    path: 'NOTES.TXT',
    text: 'one\ntwo\n',
    totalChars: 8,
  });
});

test('the pages of a long document add up to all of it', async () => {
  const kb = await open(folderOf({ 'long.md': FILLER }));
  const pages = [];
  for (let offset = 0; offset !== undefined;) {
    const { value } = await kb.read('long.md', offset);
    pages.push(value.text);
    offset = value.nextOffset;
  }
  expect(pages).toHaveLength(3);
  expect(pages.join('')).toBe(FILLER);
});

test('a search sees added, changed and removed files, and reads only those that are new to it', async () => {
  const dir = folderOf({ 'kept.md': 'apple', 'changed.md': 'apple', 'removed.md': 'apple' });
  const kb = await open(dir);
  expect(await kb.paths('apple')).toHaveLength(3);

  writeFileSync(join(dir, 'changed.md'), 'fig');
  writeFileSync(join(dir, 'added.md'), 'apple');
  rmSync(join(dir, 'removed.md'));
  const readFile = vi.spyOn(files, 'readFile');
  syncBuiltinESMExports();
  onTestFinished(() => {
    readFile.mockRestore();
    syncBuiltinESMExports();
  });

  const [apples, figs] = await Promise.all([kb.paths('apple'), kb.paths('fig')]);
  expect([apples.sort(), figs]).toEqual([['added.md', 'kept.md'], ['changed.md']]);
  expect(readFile.mock.calls.map(([file]) => basename(file)).sort()).toEqual(['added.md', 'changed.md']);
});

test('a read looks at no other file, and sees an edit', async () => {
  const others = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`guide/${n}.md`, 'fig']));
  const dir = folderOf({ ...others, 'guide/wanted.md': 'apple' });
  const kb = await open(dir);
  const spies = ['readdir', 'stat', 'readFile'].map((name) => vi.spyOn(files, name));
  syncBuiltinESMExports();
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  });

  expect((await kb.read('guide/wanted.md')).value.text).toBe('apple');
  expect(spies.map(({ mock }) => mock.calls.map(([file]) => basename(file)))).toEqual([
    [],
    ['guide', 'wanted.md'],
    ['wanted.md'],
  ]);
  writeFileSync(join(dir, 'guide/wanted.md'), 'apricot');
  expect((await kb.read('guide/wanted.md')).value.text).toBe('apricot');
});

test('a name with decomposed accents is read by the path that a search gives, and a folder is no document', async () => {
  const kb = await open(folderOf({ ['café.md/menü.md'.normalize('NFD')]: 'apple' }));
  expect((await kb.read((await kb.paths('apple'))[0])).value.text).toBe('apple');
  for (const path of ['café.md', 'café.md/', '.', ''])
    expect(await kb.read(path)).toEqual(coded('KB_NOT_FOUND', expect.any(String)));
});

test('nothing outside the folder, hidden or of another type can be found or read', async () => {
  const top = folderOf({ 'kb-private/a.md': 'secret', 'kb/.hidden/a.md': 'secret', 'kb/key.pem': 'secret' });
  const outside = join(top, 'kb-private/a.md');
  symlinkSync(outside, join(top, 'kb/link.md'));
  symlinkSync('../kb-private', join(top, 'kb/linked'));
  const kb = await open(join(top, 'kb'));

  expect(await kb.paths('secret')).toEqual([]);
  for (const path of [
    outside,
    '../kb-private/a.md',
    'link.md',
    'linked/a.md',
    '.hidden/a.md',
    'key.pem',
    '\0',
  ]) {
    expect(await kb.read(path)).toEqual(coded('KB_NOT_FOUND', expect.any(String)));
  }
});

test('links inside the folder work, as in a mounted ConfigMap, and loops do no harm', async () => {
  const dir = folderOf({ '..data/a.md': 'apple', 'sub/b.md': 'fig' });
  symlinkSync('..data/a.md', join(dir, 'a.md'));
  symlinkSync('.', join(dir, 'sub/again'));
  symlinkSync('self.md', join(dir, 'self.md'));
  const kb = await open(dir);
  expect((await kb.paths('apple fig')).sort()).toEqual(['a.md', 'sub/b.md']);
});

test('a document that cannot be used is named, and the others still work', async () => {
  const dir = folderOf({
    'good.md': 'apple',
    'huge.md': '',
    'wide.txt': Buffer.from('\uFEFFapple', 'utf16le'),
  });
  truncateSync(join(dir, 'huge.md'), LIMITS.valueBytes + 1);
  const kb = await open(dir);

  expect((await kb.search('apple')).value).toEqual({
    results: [{ path: 'good.md', offset: 0, snippet: 'apple' }],
    skipped: [
      { path: 'huge.md', problem: expect.stringContaining('larger than') },
      { path: 'wide.txt', problem: 'it is not saved as UTF-8' },
    ],
  });
  expect(await kb.read('wide.txt')).toEqual(coded('KB_UNREADABLE', expect.stringContaining('UTF-8')));
});

test('a folder that is away for a while is a transient fault', async () => {
  const top = folderOf({ 'kb/a.md': 'apple' });
  const kb = await open(join(top, 'kb'));
  renameSync(join(top, 'kb'), join(top, 'away'));
  expect(await kb.search('apple')).toMatchObject({ retry: 'transient' });
  renameSync(join(top, 'away'), join(top, 'kb'));
  expect(await kb.paths('apple')).toEqual(['a.md']);
});

test.each(['missing', 'file.md'])('a kb.dir of %s is refused at the start', async (name) => {
  const dir = join(folderOf({ 'file.md': '' }), name);
  await expect(kbConnector({ dir })).rejects.toThrow(`kb.dir is ${dir}, which is not a folder`);
});
