import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { calling, delegate, DONE, pay, shop, useWorld } from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay'] };
const QUEUES = [
  ['PAWL_MODEL', 'model'],
  ['PAWL_TOOL', 'tool'],
  ['PAWL_REDUCER', 'reducer'],
  ['PAWL_TIMERS', 'timer'],
];

describe('runs go on after a loss', () => {
  const world = useWorld('mesh');
  let nats;
  let manager;
  beforeAll(async () => {
    nats = await connect({ servers: world.nats.url });
    manager = await jetstreamManager(nats);
  });
  afterAll(() => nats.close());

  /** Its two calls go through the tools' queue, and one of them fails once, so it also needs a timer. */
  async function busyAgent(tag) {
    world.handlers.set(tag, () => {
      world.handlers.delete(tag);
      throw new Error('Not yet.');
    });
    return world.agent({ ...TOOLS, parallelToolCalls: true }, [calling(shop(tag), shop('other')), DONE]);
  }

  /** A parent and its child, two runs of a conversation, and an approval. The calls among them last until `release`. */
  async function waitingRuns() {
    const release = world.hold('held');
    const holding = await world.agent(TOOLS, [calling(shop('held')), DONE]);
    const parent = await world.agent({ ...TOOLS, subAgents: [holding] }, [calling(delegate(holding)), DONE]);
    const gated = await world.agent({ ...TOOLS, approvalNamespaces: ['pay'], approvalMode: 'before' }, [
      calling(pay('paid')),
      DONE,
    ]);
    const runs = [await world.begin(gated), await world.begin(parent)];
    for (const prompt of ['One.', 'Two.'])
      runs.push(await world.begin(holding, { conversationId: holding, input: { prompt } }));
    const [task] = await world.tasks(runs[0]);
    await expect.poll(() => world.tags).toEqual(['held', 'held']);

    async function finish(...more) {
      await world.pawl.tasks.approve(task.id);
      for (const run of [...runs, ...more])
        await expect.poll(() => world.pawl.runs.get(run.id)).toMatchObject({ status: 'completed' });
      expect(world.tags.filter((tag) => tag === 'paid')).toHaveLength(1);
      expect((await world.pawl.deadLetters.list()).items).toEqual([]);
    }
    return { release, finish };
  }

  test.each(QUEUES)('of %s, with all that was waiting in it', async (stream, service) => {
    const { release, finish } = await waitingRuns();
    const busy = await busyAgent('flaky');
    await world.stop([service]);
    // Without a reducer, a start would exist only in the stream that is about to be lost.
    const late = service === 'reducer' ? [] : [await world.begin(busy)];
    release();
    await expect.poll(async () => (await manager.streams.info(stream)).state.messages).toBeGreaterThan(0);

    await manager.streams.delete(stream);
    await world.start([service]);
    await finish(...late);
  });

  test('of every queue and of the timers, under services that are not restarted', async () => {
    const { release, finish } = await waitingRuns();
    await world.run(await busyAgent('before'));
    for (const [stream] of QUEUES) await manager.streams.delete(stream);
    release();
    await finish(await world.begin(await busyAgent('after')));
  });

  test("of the journal's consumers", async () => {
    const { release, finish } = await waitingRuns();
    for (const name of ['relay', 'model-anthropic', 'tool-shop'])
      await manager.consumers.delete('PAWL_JOURNAL', name);
    release();
    await finish(await world.begin(await busyAgent('after')));
  });
});
