import { Redis } from 'ioredis';
import { connect } from 'nats';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, pay, shop, useWorld } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalTimeoutSeconds: 600 };

describe('the mesh', () => {
  const world = useWorld('mesh');

  async function manager() {
    const nats = await connect({ servers: world.nats.url });
    onTestFinished(() => nats.close());
    return nats.jetstreamManager();
  }

  async function total(field, names) {
    const { streams } = await manager();
    const infos = await Promise.all(names.map((name) => streams.info(`PAWL_${name}`)));
    return infos.reduce((sum, { state }) => sum + state[field], 0);
  }

  test('a waiting run holds no job, and a finished one leaves no timer', async () => {
    const queues = ['REDUCER', 'MODEL', 'TOOL', 'INBOX'];
    const run = await world.begin(
      await world.agent({ ...GATED, deadlineSeconds: 900 }, [calling(pay('a')), DONE]),
    );
    const [task] = await world.tasks(run);
    await expect
      .poll(async () => [await total('messages', queues), await total('messages', ['TIMERS'])])
      .toEqual([0, 2]);

    await world.pawl.tasks.approve(task.id);
    await world.end(run);
    await expect.poll(() => total('messages', [...queues, 'TIMERS'])).toBe(0);
  });

  test('a cancelled run leaves no job in a queue, and a worker drops the entry that was its job', async () => {
    await world.stop(['tool']);
    const runs = [
      await world.begin(
        await world.agent({ ...SHOP, parallelToolCalls: true }, [calling(shop('a'), shop('b')), DONE]),
      ),
      await world.begin(await world.agent(SHOP, [calling(shop('alone')), DONE])),
    ];
    await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 3 });
    expect(await total('messages', ['TOOL'])).toBe(2);
    for (const { id } of runs) await world.pawl.runs.cancel(id);
    await expect.poll(() => total('messages', ['TOOL'])).toBe(0);

    await world.start(['tool']);
    await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 0, inFlight: 0 });
    expect(world.tags).toEqual([]);
  });

  test('a large prompt is stored once, however many turns follow', async () => {
    const stored = () => total('bytes', ['JOURNAL', 'BLOBS']);
    const agent = await world.agent({ ...SHOP, provider: 'openai', maxIterations: 30 }, [
      ...Array(29).fill(calling(shop('a'))),
      DONE,
    ]);
    const before = await stored();
    await world.run(agent, { input: { prompt: 'p'.repeat(800_000) } });
    expect((await stored()) - before).toBeLessThan(800_000 + 30 * 2000);
  });

  test('with two workers, jobs that outlast the lease run once each', async () => {
    const config = { slots: { reducer: 8, model: 8, tool: 2 } };
    await world.stop(['tool']);
    for (const key of ['', '2']) await world.start(['tool'], { key, config });
    const tags = ['a', 'b', 'c', 'd', 'e'];
    const releases = tags.map((tag) => world.hold(tag));
    const agent = await world.agent({ ...SHOP, parallelToolCalls: true }, [
      calling(...tags.map((tag) => shop(tag))),
      DONE,
    ]);
    const run = await world.begin(agent);
    await expect.poll(() => world.calls).toHaveLength(4);

    // A run with a deadline of three leases is the clock.
    await world.run(await world.agent({ deadlineSeconds: 6 }, [{ status: 529 }]));
    expect(world.calls).toHaveLength(4);
    for (const release of releases) release();
    await world.end(run);
    expect(world.tags.toSorted()).toEqual(tags);
  });

  test('runs go on while Redis is down, and the lists come back whole when it is emptied', async () => {
    const agent = await world.agent(GATED, [calling(pay('a')), DONE]);
    const waiting = await world.begin(agent);
    const [task] = await world.tasks(waiting);
    const before = await world.pawl.runs.list();
    await world.redis.kill();

    for (const listed of [world.pawl.runs, world.pawl.tasks])
      await expect(listed.list()).rejects.toMatchObject({ code: 'UNAVAILABLE', status: 503 });
    const other = await world.begin(agent);
    await world.pawl.tasks.approve((await world.tasks(other))[0].id);
    expect((await world.end(other)).status).toBe('completed');

    await world.redis.restart();
    await expect.poll(async () => (await world.pawl.runs.list()).items[0].id).toBe(other.id);
    const redis = new Redis(world.redis.url);
    await redis.flushall();
    redis.disconnect();
    expect((await world.pawl.runs.list()).items.slice(1)).toEqual(before.items);
    expect((await world.pawl.tasks.list()).items).toEqual([task]);

    await world.pawl.tasks.approve(task.id);
    expect((await world.end(waiting)).status).toBe('completed');
    expect((await world.pawl.tasks.list()).items).toEqual([]);
  });

  test('a run finishes although NATS was killed in the middle of a call', async () => {
    const release = world.hold('a');
    const run = await world.begin(await world.agent(SHOP, [calling(shop('a'), shop('b')), DONE]));
    await expect.poll(() => world.tags).toEqual(['a']);
    const readiness = async () => (await fetch(`${world.pawl.url}/readyz`)).status;
    await world.nats.kill();
    await expect.poll(readiness).toBe(503);
    release();
    await world.nats.restart();

    expect((await world.end(run)).status).toBe('completed');
    expect([world.tags, await readiness()]).toEqual([['a', 'b'], 200]);
  });
});
