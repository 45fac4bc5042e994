import { EMPTY_LOG } from '@pawl/ports';
import { canMountSmallDisk, mountSmallDisk } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { cluster, KIB, MIB, open, server } from './broker.fixture.ts';
import { surveyNats } from './survey.ts';

test('a process whose server has lost its majority is not ready, until that is back', async () => {
  const { nodes } = await cluster();
  const broker = await open(nodes[0].url);
  expect(broker.isReady()).toBe(true);

  for (const node of nodes.slice(1)) node.pause();
  await expect.poll(() => broker.isReady()).toBe(false);
  for (const node of nodes.slice(1)) node.resume();
  await expect.poll(() => broker.isReady()).toBe(true);
});

test('after the disk of NATS has filled up, no process is ready until the server has restarted', async ({
  skip,
}) => {
  skip(!canMountSmallDisk(), 'It needs user namespaces.');
  const disk = await mountSmallDisk(16 * MIB);
  onTestFinished(() => disk.remove());
  const nats = await server(undefined, { storeDir: disk.dir, host: { ...disk, address: '127.0.0.1' } });
  const [reducer, worker] = [await open(nats.url), await open(nats.url)];
  await reducer.relay.maintain();
  await worker.journal.commit('run.r1', EMPTY_LOG, Uint8Array.of(1), []);

  await disk.fill();
  const refused = expect(worker.journal.commit('run.r2', EMPTY_LOG, new Uint8Array(64 * KIB), []));
  await refused.rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await disk.free();
  await reducer.relay.maintain().catch(() => undefined);
  await expect.poll(() => [reducer.isReady(), worker.isReady()]).toEqual([false, false]);
  expect((await surveyNats(nats)).writeFault).toMatch(/^PAWL_JOURNAL cannot write .*no space left/);

  await nats.restart();
  await expect.poll(() => [reducer.isReady(), worker.isReady()]).toEqual([true, true]);
  expect((await worker.journal.read('run.r1', EMPTY_LOG)).entries).toHaveLength(1);
  expect(await worker.journal.commit('run.r3', EMPTY_LOG, new Uint8Array(64 * KIB), [])).toBeDefined();
});
