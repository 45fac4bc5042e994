import { expect, test } from 'vitest';
import { folder } from './project.fixture.ts';

test("validate, publish and dev take a skill's folder, with no model configured", async () => {
  const { pawl, start, write } = await folder();
  await write({
    'pawl.yaml': 'definitions: [style/SKILL.md]',
    'style/SKILL.md': '---\nname: style\ndescription: How we write.\n---\nRun `cd ${DIR:-/tmp}`.',
    'style/references/letters.md': 'Be kind.',
    'style/server.key': 'Ours.',
  });
  expect(await pawl('validate', 'style')).toMatchObject({
    code: 0,
    stdout: 'style/SKILL.md: skill style is valid, with 1 other file\n',
  });
  expect(await pawl('publish', 'style')).toMatchObject({
    stdout: 'published style@1 from style/SKILL.md, with 1 other file\n',
    stderr: expect.stringContaining('"server.key" is left out'),
  });

  const dev = start(['dev']);
  await dev.shows('published style@1');
  await write({ 'style/references/letters.md': 'Be brief.' });
  await dev.shows('published style@2');
  expect((await dev.kill('SIGINT')).code).toBe(0);
});
