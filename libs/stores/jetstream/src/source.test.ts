import { startNatsCluster } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { collect, QUEUE, range } from '../../../protocol/ports/src/contract.fixture.ts';
import { openJetStream } from './open.ts';

test('a pull brings a bounded number of bytes, and drops no job where it ends, even in a cluster', async () => {
  const cluster = await startNatsCluster();
  onTestFinished(() => cluster.stop());
  const log = { info() {}, warn() {}, error() {} };
  const { broker } = await openJetStream({ url: cluster.url, replicas: 3, leaseSeconds: 600, log });
  onTestFinished(() => broker.close());
  await broker.opened;
  const body = new Uint8Array(1_000_000);
  for (const n of range(12)) await broker.dispatch([{ kind: 'job', queue: QUEUE, key: `k${n}`, body }]);

  const source = broker.queues.source(QUEUE);
  const pull = async (most) => (await collect(source.pull(most, AbortSignal.timeout(20_000)))).length;
  expect([await pull(100), await pull(3)]).toEqual([9, 3]);
});
