import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from './folder.fixture.ts';
import { readDefinitions } from './index.ts';

const SPEC = '---\nname: a\n---\n';

async function found(entries, paths = ['.']) {
  const root = await folderWith(entries);
  const definitions = await readDefinitions(paths.map((path) => join(root, path)));
  return definitions.map(({ file }) => relative(root, file));
}

describe('readDefinitions', () => {
  it('reads a named file, whatever it is called or holds', async () => {
    const file = join(await folderWith({ 'notes.txt': 'é' }), 'notes.txt');
    expect(await readDefinitions([file])).toEqual([{ file, source: 'é' }]);
  });

  it('finds skills and loose specs, and nothing that only lies beside them', async () => {
    const files = await found({
      'a/SKILL.md': 'no frontmatter, which parsing will refuse',
      'a/forms.md': SPEC,
      'a/references/api.md': SPEC,
      'a/inner/skill.MD': SPEC,
      'b/loose.md': `\uFEFF\r\n${SPEC.replaceAll('\n', '\r\n')}`,
      'b/notes.md': Buffer.from('# Café', 'latin1'),
      'b/data.yaml': SPEC,
      'b/broken': { link: 'gone' },
      'README.md': SPEC,
      '._loose.md': SPEC,
      '.git/SKILL.md': SPEC,
      'node_modules/c/SKILL.md': SPEC,
    });
    expect(files).toEqual(['a/SKILL.md', 'a/inner/skill.MD', 'b/loose.md']);
  });

  it('reads a mounted ConfigMap once', async () => {
    const files = await found({
      '..2030_01_01/a.md': SPEC,
      '..2030_01_01/b/SKILL.md': SPEC,
      '..data': { link: '..2030_01_01' },
      'a.md': { link: '..data/a.md' },
      b: { link: '..data/b' },
    });
    expect(files).toEqual(['a.md', 'b/SKILL.md']);
  });

  it('reads each file once through loops, links and overlapping paths', async () => {
    const entries = { 'a/one.md': SPEC, 'a/two.md': { link: 'one.md' }, 'a/up': { link: '..' } };
    expect(await found(entries, ['.', 'a', 'a/one.md'])).toEqual(['a/one.md']);
  });

  it.each([
    ['a missing path', {}, 'gone', 'gone: There is no such file'],
    ['a broken link to a spec', { 'SKILL.md': { link: 'gone' } }, '.', 'SKILL.md: There is no such file'],
    ['Latin-1', { 'a.md': Buffer.from(`${SPEC}é`, 'latin1') }, '.', 'a.md: The file is not UTF-8'],
    ['UTF-16', { 'a.md': Buffer.from(`\uFEFF${SPEC}`, 'utf16le') }, '.', 'a.md: The file is not UTF-8'],
    ['UTF-16 without a mark', { 'a.md': Buffer.from(SPEC, 'utf16le') }, '.', 'a.md: The file is not UTF-8'],
    ['an oversized file', { 'a.md': SPEC.padEnd(2 ** 20 + 1) }, '.', 'a.md: The file is larger than'],
  ])('refuses %s', async (_, entries, path, message) => {
    await expect(found(entries, [path])).rejects.toMatchObject({
      code: 'INVALID_DEFINITION',
      message: expect.stringContaining(message),
    });
  });
});
