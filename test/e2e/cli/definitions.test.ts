import { expect, test } from 'vitest';
import { folder, project, readyUrl, spec } from './project.fixture.ts';

test('validate names the file and line of every problem', async () => {
  const { pawl } = await project({
    a: spec('a', 'approvalNamespace: [x]'),
    b: spec('b', 'maxIterations: 0'),
    c: spec('c'),
  });

  const { code, stderr } = await pawl('validate', 'agents');

  expect(stderr).toMatch(/^agents\/a.md:3:.*approvalNamespaces.*\nagents\/b.md:3:.*\n$/);
  expect(code).toBe(2);
  expect(await pawl('validate', 'agents/c.md')).toMatchObject({ code: 0, stderr: '' });
});

test.each([['validate'], ['publish'], ['serve', 'all']])(
  '%s refuses two files with one ref',
  async (...args) => {
    const { pawl } = await project({ a: spec('twin'), b: spec('twin', '', 'Other.') });
    expect(await pawl(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/b.md: "twin" is also defined in .*a.md/),
    });
  },
);

test('publish stores nothing unless every file is valid, and prints notices', async () => {
  const { pawl, write } = await project({ a: spec('a'), b: 'no frontmatter' });
  expect((await pawl('publish', 'agents/a.md', 'agents/b.md')).code).toBe(2);

  await write({ 'agents/a.md': spec('a', 'allowed-tools: Read') });
  const { code, stdout, stderr } = await pawl('publish', '--tools', 'agents/a.md');

  expect(stdout).toContain('registered till:pay\npublished a@1');
  expect(stderr).toMatch(/^agents\/a.md: notice: allowed-tools/);
  expect(code).toBe(0);
});

test("a spec sent to PAWL_URL may rely on the server's defaults, but new tools cannot be sent there", async () => {
  const server = await project({});
  const { pawl, write } = await folder({ PAWL_URL: await readyUrl(server.start(['serve', 'all'])) });
  const connector =
    "export default { namespace: 'oven', operations: { heat: { description: 'Heats.', run() {} } } }";
  await write({ 'SKILL.md': spec('bare'), 'pawl.yaml': 'connectors: [oven.mjs]', 'oven.mjs': connector });

  expect(await pawl('run', 'SKILL.md', '--prompt', 'hi')).toMatchObject({
    code: 0,
    stdout: 'You said: hi\n',
  });
  expect(await pawl('publish', '--tools')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Cannot register oven:heat'),
  });
});

test('dev keeps the current versions the same as the files, past a broken edit', async () => {
  const { pawl, start, write, json } = await project({ a: spec('a') });
  await write({ 'newer.md': spec('a', '', 'Newer.') });
  await pawl('publish', 'agents/a.md');
  await pawl('publish', 'newer.md');

  const dev = start(['dev']);
  await dev.shows('ready');
  expect((await json('run', 'a', '--prompt', 'hi')).ref).toBe('a@1');

  await write({ 'agents/a.md': spec('a', 'colour: red') });
  await dev.shows('a.md:3:');
  await write({ 'agents/deep/SKILL.md': spec('added') });
  await dev.shows('published added@1');
  await write({ 'agents/a.md': spec('a', '', 'Mended.') });
  await dev.shows('published a@3');
  expect((await dev.kill('SIGINT')).code).toBe(0);
});
