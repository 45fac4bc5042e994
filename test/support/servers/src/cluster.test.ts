import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startNatsCluster } from './index.ts';

/** Requests fail while the nodes elect a leader. */
const elected = (request) => vi.waitFor(request, { timeout: 120_000, interval: 200 });

test('a replicated stream outlives any one node', { timeout: 600_000 }, async () => {
  const cluster = await startNatsCluster();
  onTestFinished(() => cluster.stop());
  const [first, second] = cluster.nodes;
  const client = await connect({ servers: second.url });
  onTestFinished(() => client.close());
  const manager = await jetstreamManager(client, { checkAPI: false, timeout: 1000 });

  await elected(() => manager.streams.add({ name: 'KEPT', num_replicas: 3 }));
  const { seq } = await elected(() => manager.jetstream().publish('KEPT', 'written'));
  await first.kill();

  const kept = await elected(() => manager.streams.getMessage('KEPT', { seq }));
  expect(kept.string()).toBe('written');
});
