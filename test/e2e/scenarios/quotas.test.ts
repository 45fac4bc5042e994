import { Redis } from 'ioredis';
import { afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, hanging, mail, notOnDbos, onBothStores } from '../world.fixture.ts';

const on = (model, limits) => ({ provider: 'anthropic', model, ...limits });
const SETTINGS = {
  // A job whose lease lapsed on a busy machine would be counted twice.
  leaseSeconds: 15,
  slots: { model: 3, tool: 3, reducer: 16 },
  quotas: [
    on('counted', { requestsPerMinute: 7 }),
    on('narrow', { concurrency: 2 }),
    on('standby', { requestsPerMinute: 2 }),
    on('single', { concurrency: 1 }),
    on('wordy', { tokensPerMinute: 5000 }),
    on('huge', { tokensPerMinute: 50 }),
    on('emptied', { requestsPerMinute: 4 }),
    on('restarted', { requestsPerMinute: 4 }),
    on('shared', { requestsPerMinute: 6 }),
    { namespace: 'mail', concurrency: 1 },
  ],
};

notOnDbos('quotas', 'It refuses the setting.');

onBothStores(
  'Quotas',
  (world) => {
    const mesh = world.store === 'mesh';
    const startModelWorkers = () => Promise.all(['', '2', '3'].map((key) => world.start(['model'], { key })));
    const throttled = (count, name = 'model.anthropic') =>
      expect.poll(() => world.queue(name)).toMatchObject({ throttled: count, waiting: 0 });

    let begun = [];
    async function begin(agent, count) {
      const runs = [];
      while (runs.length < count)
        runs.push(await world.begin(agent, { input: { prompt: `${runs.length}` } }));
      begun.push(...runs);
      return runs;
    }
    const ends = async (runs) =>
      (await Promise.all(runs.map((run) => world.end(run)))).map(({ status }) => status);
    const metrics = async () =>
      (await Promise.all(world.urls().map(async (url) => (await fetch(`${url}/metrics`)).text()))).join('');

    /** A model that answers each call when the test says so. */
    function heldModel() {
      const open = [];
      const model = {
        open,
        most: 0,
        script: () => new Promise((resolve) => (model.most = Math.max(model.most, open.push(resolve)))),
        async answerNext() {
          await expect.poll(() => open.length).toBeGreaterThan(0);
          open.shift()(DONE);
        },
      };
      return model;
    }

    beforeAll(async () => {
      if (!mesh) return;
      await world.stop(['model']);
      await startModelWorkers();
    });
    afterEach(async () => {
      await Promise.all(begun.map(({ id }) => world.pawl.runs.cancel(id)));
      begun = [];
      await throttled(0);
    });

    test("the model workers together stay inside one limit, by the provider's count, and block no other model", async () => {
      const agent = await world.agent({ name: 'counted' }, [DONE]);
      const runs = await begin(agent, 20);
      await throttled(13);

      expect(await world.queue('model.anthropic')).toMatchObject({ workers: mesh ? 3 : 1 });
      expect((await world.run(await world.agent({}, [DONE]))).status).toBe('completed');
      expect(world.requests(agent)).toHaveLength(7);
      expect(await world.pawl.runs.get(runs.at(-1).id)).toMatchObject({ status: 'running' });
      await expect.poll(metrics).toContain('pawl_queue_throttled_jobs{queue="model.anthropic"} 13');
      await expect.poll(metrics).toContain('pawl_queue_demand{queue="model.anthropic"} 1\n');

      // Calls that are cancelled together leave their lines, so one that then runs is not counted as throttled.
      await Promise.all(runs.map(({ id }) => world.pawl.runs.cancel(id)));
      await begin(await world.agent({}, hanging), 1);
      await expect.poll(() => world.queue('model.anthropic')).toMatchObject({ inFlight: 1, throttled: 0 });
    });

    test('no more calls are in flight than the concurrency, and those that waited spend no retry', async () => {
      const model = heldModel();
      const runs = await begin(await world.agent({ name: 'narrow' }, model.script), 8);
      await throttled(6);
      for (let left = runs.length; left > 0; left--) await model.answerNext();

      expect(await ends(runs)).toEqual(runs.map(() => 'completed'));
      expect(model.most).toBe(2);
      expect(await world.events(runs.at(-1), 'call.deferred')).toEqual([]);
      expect(await metrics()).toMatch(/^pawl_quota_wait_seconds_total\{queue="model.anthropic"\} \d/m);
    });

    test("a fallback's calls keep to its own quota", async () => {
      world.script('standby', [DONE]);
      await begin(await world.agent({ fallbacks: [{ model: 'standby' }] }, [{ status: 503 }]), 5);
      await throttled(3);
      await expect.poll(() => world.requests('standby')).toHaveLength(2);
    });

    // The rest is the same code on both stores, but for the meters, which have a contract of their own.
    if (!mesh) return;

    test('calls go in the order in which they were asked for', async () => {
      const model = heldModel();
      const runs = await begin(await world.agent({ name: 'single' }, model.script), 6);
      for (const left of [5, 4, 3, 2, 1, 0]) {
        await throttled(left);
        await model.answerNext();
      }
      await ends(runs);
      expect(world.requests('single').map(({ messages }) => messages[0].text)).toEqual([...'012345']);
    });

    test('tokens are reserved by estimate and settled by usage', async () => {
      const usage = { inputTokens: 400, outputTokens: 100 };
      const agent = await world.agent({ name: 'wordy', maxTokens: 1900 }, [{ ...DONE, usage }]);
      await begin(agent, 9);
      // Each reserves nearly 2,000, so the last to fit is the one that finds 3,000 used.
      await expect.poll(() => world.requests(agent).length).toBe(7);
      await throttled(2);
      expect(world.requests(agent)).toHaveLength(7);
    });

    test('a request that is larger than the whole limit is made', async () => {
      expect((await world.run(await world.agent({ name: 'huge' }, [DONE]))).status).toBe('completed');
    });

    test('a tool namespace has a quota too, and a call that must not repeat waits before it is claimed', async () => {
      const agent = await world.agent({ allowedToolNamespaces: ['mail'] }, ({ messages }) =>
        messages.length > 1 ? DONE : calling(mail(`letter ${messages[0].text}`)),
      );
      const release = world.hold('letter 0');
      const runs = await begin(agent, 1);
      await expect.poll(() => world.tags).toHaveLength(1);
      runs.push(await world.begin(agent, { input: { prompt: '1' } }));
      await throttled(1, 'tool.mail');
      expect(await world.events(runs[1], 'call.claimed')).toEqual([]);
      release();

      expect(await ends(runs)).toEqual(['completed', 'completed']);
      expect(world.tags).toEqual(['letter 0', 'letter 1']);
    });

    test('one 429 holds back every worker from that model, and from no other', async () => {
      let limited = true;
      const agent = await world.agent({}, () =>
        limited ? { status: 429, headers: { 'retry-after': '4' } } : DONE,
      );
      const [first] = await begin(agent, 1);
      await expect.poll(() => world.events(first, 'call.deferred')).toHaveLength(1);
      const [{ retryAt }] = await world.events(first, 'call.deferred');
      limited = false;
      const others = await begin(agent, 6);
      expect((await world.run(await world.agent({}, [DONE]))).status).toBe('completed');

      for (const run of others) {
        expect(Date.parse((await world.end(run)).endedAt)).toBeGreaterThan(retryAt - 1000);
        expect(await world.events(run, 'call.deferred')).toEqual([]);
      }
    });

    test('emptying Redis forgets nothing that was used', async () => {
      const agent = await world.agent({ name: 'emptied' }, [DONE]);
      await ends(await begin(agent, 4));
      const redis = new Redis(world.redis.url);
      await redis.flushall().finally(() => redis.disconnect());
      await begin(agent, 3);
      await throttled(3);
      // This one is let through only when the store is open again.
      expect((await world.run(await world.agent({ name: 'narrow' }, [DONE]))).status).toBe('completed');
      await throttled(3);
      expect(world.requests(agent)).toHaveLength(4);
    });

    test('an idle worker puts back what it used in an outage as soon as Redis is back', async () => {
      const agent = await world.agent({ name: 'restarted' }, [DONE]);
      await world.redis.kill();
      await ends(await begin(agent, 1));
      await world.redis.restart();

      const redis = new Redis(world.redis.url);
      onTestFinished(() => redis.disconnect());
      const charged = async () => {
        const [meter] = await redis.keys('*:expiries:*:restarted');
        return meter && redis.zcard(meter);
      };
      await expect.poll(charged).toBe(1);
    });

    test('while Redis is down each worker keeps to its share, which still counts when Redis is back', async () => {
      const agent = await world.agent({ name: 'shared' }, [DONE]);
      await world.redis.kill();
      await begin(agent, 15);
      await throttled(9);
      expect(world.requests(agent)).toHaveLength(6);

      await world.redis.restart();
      await expect.poll(() => world.pawl.runs.list().catch(() => undefined)).toBeDefined();
      expect((await world.run('narrow')).status).toBe('completed');
      await throttled(9);
      expect(world.requests(agent)).toHaveLength(6);
    });
  },
  () => SETTINGS,
);
