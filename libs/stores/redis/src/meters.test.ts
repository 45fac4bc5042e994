import { startRedis } from '@pawl/servers';
import { beforeAll, expect } from 'vitest';
import { metersContract } from '../../../protocol/ports/src/meters-contract.fixture.ts';
import { openRedisMeters } from './index.ts';

let meters;
beforeAll(async () => {
  const server = await startRedis();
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
