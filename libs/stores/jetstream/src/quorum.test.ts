import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startNatsCluster } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { openJetStream } from './open.ts';

const log = { info() {}, warn() {}, error() {} };
const JOB = { kind: 'job', queue: 'model.openai', key: 'r.t1.1', body: Uint8Array.of(1) };

/** A server on a busy machine goes on answering for a moment after the signal. */
async function silence(node) {
  const client = await connect({ servers: node.url, reconnect: false });
  onTestFinished(() => client.close());
  node.pause();
  // The server itself answers a request that nobody listens for.
  await expect.poll(() => client.request('nobody', '', { timeout: 500 }).catch(String)).toMatch(/timeout/i);
}

test('a job counts as queued only once it is stored, even while a copy of it waits for a quorum', async () => {
  const cluster = await startNatsCluster();
  onTestFinished(() => cluster.stop());
  const open = async (url) => {
    const { broker } = await openJetStream({ url, replicas: 3, leaseSeconds: 1, log });
    onTestFinished(() => broker.close());
    await broker.opened;
    return broker;
  };
  await open(cluster.url);
  const client = await connect({ servers: cluster.url.split(',') });
  const { leader } = (await (await jetstreamManager(client)).streams.info('PAWL_MODEL')).cluster;
  await client.close();
  const leading = cluster.nodes[Number(leader.at(-1)) - 1];
  const broker = await open(leading.url);

  const followers = cluster.nodes.filter((node) => node !== leading);
  await Promise.all(followers.map(silence));
  const outcomes = await Promise.allSettled([broker.dispatch([JOB]), broker.dispatch([JOB])]);
  for (const node of followers) node.resume();
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
});
