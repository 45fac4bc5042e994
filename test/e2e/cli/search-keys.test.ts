import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { callThenAnswer, gated, project, readyUrl } from './project.fixture.ts';

test('runs are listed and cancelled by tenant, and usage is shown by tenant', async () => {
  const { pawl, start } = await project({ a: gated('a') }, callThenAnswer);
  const { runs, tasks } = new PawlClient({ url: await readyUrl(start(['serve', 'all'])) });
  for (const [id, tenant] of Object.entries({ one: 'a=b', two: 'zeta' }))
    await runs.start({
      type: 'agent:run',
      id,
      input: { agentRef: 'a', prompt: 'Pay.' },
      context: { tenant },
    });
  await expect.poll(async () => (await tasks.list()).items).toHaveLength(2);

  const [listed, used, unknown, bare] = await Promise.all([
    pawl('runs', 'list', '--context', 'tenant=a=b'),
    pawl('usage'),
    pawl('runs', 'cancel', '--context', 'customer=c-7'),
    pawl('runs', 'cancel', '--context', 'tenant'),
  ]);
  expect(listed.stdout).toMatch(/^ID .* CONTEXT .*\none .* tenant=a=b\s*$/);
  expect(used.stdout).toMatch(/^CONTEXT .*\ntenant=a=b +1 +\d+ tokens in.*\ntenant=zeta +1 /);
  expect(unknown).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"customer" is not a search key'),
  });
  expect(bare).toMatchObject({ code: 2, stderr: expect.stringContaining('customer=c-7') });

  expect((await pawl('runs', 'cancel', '--context', 'tenant=zeta')).stdout).toContain('1 cancelled');
  expect([(await runs.get('one')).status, (await runs.get('two')).status]).toEqual(['waiting', 'cancelled']);
});
