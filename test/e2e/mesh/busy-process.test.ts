import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { folder, mesh, readyUrl } from '../cli/project.fixture.ts';

test('a process that cannot answer stays in the fleet, even for a new gateway, until its connection ends', async () => {
  const here = await folder(await mesh());
  const worker = here.start(['serve', 'model']);
  await readyUrl(worker);
  // To everyone else, this is an event loop that stays blocked for as long as the test likes.
  worker.child.kill('SIGSTOP');

  const pawl = new PawlClient({ url: await readyUrl(here.start(['serve', 'gateway'])) });
  const look = async () => {
    const { processes, queues } = await pawl.fleet();
    return {
      process: processes.find(({ services }) => services.includes('model')),
      workers: queues.find(({ name }) => name === 'model.openai').workers,
    };
  };
  expect(await look()).toMatchObject({ process: { busy: true }, workers: 1 });

  worker.child.kill('SIGCONT');
  await expect.poll(async () => (await look()).process.busy).toBeUndefined();
  expect((await look()).workers).toBe(1);

  await worker.kill('SIGKILL');
  await expect.poll(look).toEqual({ process: undefined, workers: 0 });
});
