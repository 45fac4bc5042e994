import { utimes } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../../config/src/folder.fixture.ts';
import { loadDefinitions, loadDeployment } from './definitions.ts';

const DEFAULTS = { provider: 'openai', model: 'm', maxIterations: 2 };
const skill = (name, fields = '') => `---\nname: ${name}\ndescription: Helps.\n${fields}\n---\nHelp.`;
const KEY = `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}\n`;

async function load(entries, path = '.', projectIn = () => ({})) {
  const root = await folderWith(entries);
  const loaded = await loadDefinitions([join(root, path)], [DEFAULTS], projectIn(root));
  return loaded.map((each) => ({
    ...each,
    file: relative(root, each.file),
    paths: Object.keys(each.files ?? {}),
  }));
}

test("a skill's folder gives text as text and the rest as parts, and none of it is a definition", async () => {
  const [only, another] = await load({
    'a/SKILL.md': skill('a'),
    'a/forms.md': `\uFEFF${skill('forms').replaceAll('\n', '\r\n')}`,
    'a/assets/sample/SKILL.md': 'No frontmatter.',
    'a/flow.bpmn': '<x/>',
    'a/Guide.PDF': '%PDF',
    'a/font.ttf': Buffer.of(0, 1),
  });
  expect(another).toBeUndefined();
  expect(only.files).toEqual({
    'forms.md': skill('forms'),
    'assets/sample/SKILL.md': 'No frontmatter.',
    'flow.bpmn': '<x/>',
    'Guide.PDF': { type: 'file', mediaType: 'application/pdf', data: btoa('%PDF') },
    'font.ttf': { type: 'file', mediaType: 'application/octet-stream', data: 'AAE=' },
  });
});

test('a skill inside another is published by itself, with its own files', async () => {
  const loaded = await load({ 'SKILL.md': skill('a'), 'x.md': '', 'b/SKILL.md': skill('b'), 'b/y.md': '' });
  expect(loaded).toMatchObject([
    { ref: 'a', paths: ['x.md'] },
    { ref: 'b', paths: ['y.md'] },
  ]);
});

test('hidden files, packages, secrets and links that lead away are left out', async () => {
  const [{ paths, folder }] = await load({
    'private.txt': 'Ours.',
    'a/SKILL.md': skill('a'),
    'a/kept.md': 'A key begins with -----BEGIN PRIVATE KEY----- and goes on.',
    'a/same.md': { link: 'kept.md' },
    'a/.env': 'A=1',
    'a/.git/config': '',
    'a/scripts/node_modules/x/index.js': '',
    'a/prod.env': 'A=1',
    'a/secrets/CRM': 'x',
    'a/deploy.json': JSON.stringify({ key: KEY }),
    'a/away.txt': { link: '../private.txt' },
    'a/hidden.txt': { link: '.env' },
    'a/renamed.txt': { link: 'prod.env' },
    'a/broken.txt': { link: 'gone' },
    'a/loop': { link: '.' },
    'a/tools': { link: 'scripts' },
  });
  expect(paths).toEqual(['kept.md', 'same.md']);
  expect(folder.notices.map((notice) => notice.split('"')[1])).toEqual(
    'away.txt broken.txt deploy.json hidden.txt loop prod.env renamed.txt secrets tools'.split(' '),
  );
});

test('text in another encoding gets a notice', async () => {
  const [{ folder }] = await load({ 'SKILL.md': skill('a'), 'b.md': Buffer.from('é', 'latin1') });
  expect(folder.notices).toEqual([expect.stringContaining('"b.md" is not UTF-8')]);
});

test.each([
  ["it is an agent's spec", { 'a/SKILL.md': skill('a', 'maxIterations: 3') }, 'a'],
  ['a pawl.yaml is there', { 'a/SKILL.md': skill('a'), 'a/pawl.yaml': '' }, 'a'],
  [
    'a connector is there',
    { 'a/SKILL.md': skill('a') },
    'a',
    (root) => ({ connectors: [join(root, 'a/x.mjs')] }),
  ],
  [
    'a workflow is there',
    { 'a/SKILL.md': skill('a') },
    'a',
    (root) => ({ definitions: [join(root, 'a/w.json')] }),
  ],
  ["the file is named, and the folder's name is not its own", { 'a/SKILL.md': skill('b') }, 'a/SKILL.md'],
  ['it is not a SKILL.md', { 'a/a.md': skill('a') }, 'a'],
])('nothing beside a file is taken when %s', async (_, entries, path, projectIn?) => {
  expect(await load({ ...entries, 'a/x.mjs': '' }, path, projectIn)).toMatchObject([{ paths: [] }]);
});

test('a SKILL.md that is named takes the folder of its own name', async () => {
  expect(await load({ 'a/SKILL.md': skill('a'), 'a/x.md': '' }, 'a/SKILL.md')).toMatchObject([
    { paths: ['x.md'] },
  ]);
});

test('a mounted ConfigMap gives its files under their own names', async () => {
  const loaded = await load({
    '..2030_01_01/SKILL.md': skill('a'),
    '..2030_01_01/references/x.md': '',
    '..data': { link: '..2030_01_01' },
    'SKILL.md': { link: '..data/SKILL.md' },
    references: { link: '..data/references' },
  });
  expect(loaded).toMatchObject([{ paths: ['references/x.md'] }]);
});

test('a folder that holds too much is refused', async () => {
  const entries = { 'SKILL.md': skill('a'), 'film.mp4': Buffer.alloc(10 * 2 ** 20 + 1) };
  await expect(load(entries)).rejects.toThrow(/SKILL.md: A skill's other files may hold/);
});

test('a deployment is as new as its newest file', async () => {
  const root = await folderWith({ 'SKILL.md': skill('a'), 'x.md': '' });
  const later = new Date('2099-01-01');
  await utimes(join(root, 'x.md'), later, later);
  expect(await loadDeployment({ definitions: [root], defaults: {} })).toMatchObject([{ modifiedAt: +later }]);
});
