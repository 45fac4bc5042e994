import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Chance } from '../../chaos/src/chance.ts';
import { startEmbedded } from '../../chaos/src/deployment/embedded.ts';
import { startMesh } from '../../chaos/src/deployment/mesh.ts';
import { Ledger } from '../../chaos/src/ledger/ledger.ts';
import { startOutside } from '../../chaos/src/outside/outside.ts';
import { expectedEnding } from '../../chaos/src/scenarios.ts';

const TASK = 'approved-2.t1c1g1';

/** A cluster that has just started is still electing its leaders. */
const eventually = (attempt) => vi.waitFor(attempt, { timeout: 120_000, interval: 200 });

async function deploy(start) {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-backup-'));
  const ledger = new Ledger();
  const outside = await startOutside(ledger, new Chance('backup'));
  const pawl = await start({ folder, ids: [], outside, ledger });
  onTestFinished(async () => {
    await pawl.stop();
    await outside.close();
    await rm(folder, { recursive: true });
  });
  await pawl.ready();
  const { gateways, entrances, folders } = pawl;

  /** Redis runs on throughout. */
  async function whileStopped(handle) {
    const processes = Object.values({ ...pawl.roles, redis: [] }).flat();
    await Promise.all(processes.map((each) => each.kill()));
    for (const [index, data] of folders.entries()) await handle(data, join(folder, `backup-${index}`));
    await Promise.all(processes.map((each) => each.restart()));
    await pawl.ready();
  }

  const listed = (path, expected, shown) =>
    eventually(async () => expect((await gateways.list(path)).map(shown).sort()).toEqual(expected));
  return {
    keysOf: (call) => ledger.executions.get(call).map(({ key }) => key),
    start: (id) => eventually(() => entrances[0](id)),
    read: (id) => eventually(() => gateways.request(`/v1/runs/${id}`)),
    approve: (task) =>
      eventually(async () => {
        if (await gateways.request(`/v1/tasks/${task}`))
          await gateways.request(`/v1/tasks/${task}/approve`, {});
      }),
    listsRuns: (...runs) => listed('/v1/runs', runs, ({ id, status }) => `${id} ${status}`),
    listsTasks: (...tasks) => listed('/v1/tasks', tasks, ({ id }) => id),
    backUp: () => whileStopped((data, backup) => cp(data, backup, { recursive: true })),
    restore: () =>
      whileStopped(async (data, backup) => {
        await rm(data, { recursive: true });
        await cp(backup, data, { recursive: true });
      }),
  };
}

test.each([
  ['the mesh', (site) => startMesh(site, ['all'])],
  ['embedded mode', startEmbedded],
])('%s goes on from a copy of its folders', { timeout: 900_000 }, async (_, start) => {
  const pawl = await deploy(start);
  await Promise.all([pawl.start('serial-1'), pawl.start('approved-2')]);
  await pawl.listsRuns('approved-2 waiting', 'serial-1 completed');
  await pawl.listsTasks(TASK);
  await pawl.backUp();

  // The index gets ahead of the backup.
  await Promise.all([pawl.approve(TASK), pawl.start('serial-3')]);
  await pawl.listsRuns('approved-2 completed', 'serial-1 completed', 'serial-3 completed');

  await pawl.restore();
  await pawl.listsRuns('approved-2 waiting', 'serial-1 completed');
  await pawl.listsTasks(TASK);
  expect(await pawl.read('serial-3')).toBeUndefined();

  await Promise.all([pawl.approve(TASK), pawl.start('serial-4')]);
  await pawl.listsRuns('approved-2 completed', 'serial-1 completed', 'serial-4 completed');
  await pawl.listsTasks();
  expect(await pawl.read('approved-2')).toMatchObject({ output: { text: expectedEnding('approved-2') } });

  // What the backup holds is not done again. What came after it is, with the same key.
  expect(pawl.keysOf('approved-2/t1')).toHaveLength(1);
  const keys = pawl.keysOf('approved-2/t1c1');
  expect(keys).toEqual([expect.stringMatching(/^approved-2\.t1c1\.\w+$/), keys[0]]);
});
