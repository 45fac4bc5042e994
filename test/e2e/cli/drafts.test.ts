import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { folder, project, readyUrl, spec } from './project.fixture.ts';

const [FIRST, SECOND] = [spec('clerk', '', 'First.'), spec('clerk', '', 'Second.')];

test('running or forking with a file leaves the current version as it is', async () => {
  const url = await readyUrl((await project({ clerk: FIRST })).start(['serve', 'all']));
  const laptop = await folder({ PAWL_URL: url });
  await laptop.write({ 'draft.md': SECOND, 'other.md': spec('clerk', '', 'Third.') });

  const run = await laptop.json('run', './draft.md', '--prompt', 'hi');
  const fork = await laptop.json('runs', 'fork', run.id, '--at', '1', '--ref', './other.md');

  expect([run.ref, fork.ref]).toEqual(['clerk@2', 'clerk@3']);
  expect(await new PawlClient({ url }).definitions.list()).toMatchObject([{ current: 1 }]);
});

test('a file that is changed back is current again, and an older copy undoes nothing', async () => {
  const { dir, write, start } = await project({ clerk: FIRST });
  async function deploy() {
    const server = start(['serve', 'all']);
    const [{ current }] = await new PawlClient({ url: await readyUrl(server) }).definitions.list();
    return { current, log: (await server.kill('SIGTERM')).stdout };
  }
  await deploy();
  await write({ 'agents/clerk.md': SECOND });
  await deploy();

  await write({ 'agents/clerk.md': FIRST });
  expect((await deploy()).current).toBe(1);

  await write({ 'agents/clerk.md': SECOND });
  await utimes(join(dir, 'agents/clerk.md'), 1000, 1000);
  expect(await deploy()).toEqual({ current: 1, log: expect.stringContaining('clerk@1 came later') });
});
