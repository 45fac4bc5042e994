import { startRedis } from '@pawl/servers';
import { beforeAll, expect, test } from 'vitest';
import { metersContract } from '../../../protocol/ports/src/meters-contract.fixture.ts';
import { openRedisMeters } from './index.ts';

let server;
let meters;
beforeAll(async () => {
  server = await startRedis();
  meters = openRedisMeters({ url: server.url, journalId: async () => 'journal', log: console });
  return () => {
    meters.close();
    return server.stop();
  };
});

metersContract(async () => {
  await expect.poll(() => meters.take({ id: 'probe', since: 0 }, [])).toBe(0);
  return meters;
});

test('after an outage, nothing is granted until the other workers have had time to reconnect', async () => {
  const take = () => meters.take({ id: 'probe', since: 0 }, []);
  await expect.poll(take).toBe(0);
  const firstAnswer = new Promise((resolve) => meters.onReconnect(() => resolve(take())));
  await server.kill();
  await server.restart();

  expect(await firstAnswer).toBeGreaterThan(0);
  await expect.poll(take).toBe(0);
});
