import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startNatsCluster, startRedis } from '@pawl/servers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { marker, markersIn } from '../stored-bytes.fixture.ts';
import { calling, DONE, pay, World } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
const PATIENCE = { waitSeconds: 60 };

const world = new World('mesh', () => ({ searchKeys: ['customer'], streams: { replicas: 3 } }));
beforeAll(async () => {
  [world.nats, world.redis] = await Promise.all([startNatsCluster(), startRedis()]);
  await world.prepare({ PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url });
  await world.start();
});
afterAll(() => world.close());

/** The markers in the streams of each server. The replication logs, under `$SYS`, keep them until they are compacted. */
const inStreams = (markers) =>
  Promise.all(world.nats.nodes.map(({ dir }) => markersIn(dir, markers, (path) => !path.includes('$SYS'))));

/**
 * A conversation with a result, a fork, a task and a joined message. Gives what marks them.
 * It has no large value, whose earlier copy would stay.
 */
async function converse(customer) {
  const markers = ['prompt', 'answer', 'joined'].map(marker);
  const [prompt, answer, joined] = markers;
  const agent = await world.agent(GATED, [{ text: answer }, calling(pay('a')), DONE]);
  const say = (text, rest?) =>
    world.begin(agent, { conversationId: customer, context: { customer }, input: { prompt: text }, ...rest });
  const first = await world.end(await say(prompt));
  await world.end(
    await world.pawl.runs.fork(first.id, { at: (await world.pawl.runs.events(first.id)).length - 1 }),
  );
  await world.tasks(await say('Pay.'));
  await say(joined, { whenBusy: 'join' });
  const all = [customer, ...markers];
  await expect.poll(() => inStreams(all), { interval: 200 }).toEqual([all, all, all]);
  return all;
}

test("an erasure leaves nothing in any server's streams, and spares another customer", async () => {
  const [erased, kept] = [await converse(marker('customer')), await converse(marker('customer'))];
  expect(await world.pawl.erase({ context: { customer: erased[0] } }, PATIENCE)).toMatchObject({
    status: 'erased',
  });
  await expect.poll(() => inStreams([...erased, ...kept]), { interval: 200 }).toEqual([kept, kept, kept]);
});

test("an erasure finishes without the journal's leader, which erases too once it is back", async () => {
  const erased = await converse(marker('customer'));
  const nats = await connect({ servers: world.nats.url.split(',') });
  onTestFinished(() => nats.close());
  const { cluster } = await (await jetstreamManager(nats)).streams.info('PAWL_JOURNAL');
  const leader = world.nats.nodes[Number(cluster.leader.at(-1)) - 1];
  await leader.kill();

  const erase = () => world.pawl.erase({ context: { customer: erased[0] } }, PATIENCE);
  await expect.poll(erase, { interval: 200, timeout: 90_000 }).toMatchObject({ status: 'erased' });
  await leader.restart();
  await expect.poll(() => inStreams(erased), { interval: 200 }).toEqual([[], [], []]);
});
