import { expect, test } from 'vitest';
import { calling, delegate, DONE, onBothStores, shop } from '../world.fixture.ts';

const LIMIT = 60;

onBothStores(
  'a tree of runs',
  (world) => {
    const runsOf = async (agent) => (await world.pawl.runs.list({ ref: agent, limit: 1000 })).items;
    const allEnd = (agent) =>
      expect.poll(async () => (await runsOf(agent)).filter(({ endedAt }) => !endedAt)).toEqual([]);

    test('fails as a whole when it reaches its limit', async () => {
      const thrice = calling(...Array(3).fill(delegate('endless')));
      const agent = await world.agent(
        { name: 'endless', subAgents: ['endless'], maxDepth: 16, parallelToolCalls: true },
        [thrice],
      );
      const run = await world.run(agent);
      expect(run.error.code).toBe('TOO_MANY_DESCENDANTS');
      await allEnd(agent);
      expect(await world.events(run, 'descendant.started')).toHaveLength(LIMIT - 3);
      expect((await runsOf(agent)).length).toBeLessThanOrEqual(LIMIT + 1);
    });

    test("counts the top's own children too", async () => {
      const leaf = await world.agent({}, [DONE]);
      const many = calling(...Array(LIMIT + 1).fill(delegate(leaf)));
      const run = await world.run(
        await world.agent({ subAgents: [leaf], parallelToolCalls: true }, [many, DONE]),
      );
      expect([run.error.code, world.requests(leaf)]).toEqual(['TOO_MANY_DESCENDANTS', []]);
      await allEnd(leaf);
    });

    if (world.store !== 'mesh') return;

    test('makes no call once its root is cancelled, even before the cancel has come down', async () => {
      const leaf = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
      const root = await world.agent({ subAgents: [leaf] }, [calling(delegate(leaf)), DONE]);
      await world.stop(['tool']);
      const run = await world.begin(root);
      await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 1 });

      await world.stop(['reducer']);
      await world.core('gateway').runs.apply(run.id, { type: 'cancel' });
      await world.start(['tool']);
      await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 0, inFlight: 0 });
      expect([world.tags, (await runsOf(leaf))[0].status]).toEqual([[], 'running']);
      await world.start(['reducer']);
      await allEnd(leaf);
    });

    test('is cancelled ahead of the inputs that were queued before', async () => {
      const agent = await world.agent({}, [DONE]);
      await world.stop(['model']);
      const run = await world.begin(agent);
      await world.stop(['reducer']);
      const { broker, jobs } = world.core('gateway');
      const ids = Array.from({ length: 100 }, (_, n) => `early${n}`);
      const startOf = (id) => ({ id, type: 'agent:run', input: { agentRef: agent, prompt: 'Go.' } });
      await broker.dispatch(
        await Promise.all([
          ...ids.map((id) => jobs.input(id, { runId: id, input: { type: 'start', start: startOf(id) } })),
          jobs.input('cancel', { runId: run.id, input: { type: 'cancel' } }),
        ]),
      );
      await world.start(['reducer', 'model']);
      await expect.poll(() => runsOf(agent)).toHaveLength(101);
      await allEnd(agent);
      const { entries } = await broker.journal.follow(0, 10_000);
      const cancelled = entries.findLast(({ log }) => log === `run.${run.id}`).sequence;
      const begunBefore = entries.filter(
        ({ log, sequence }) => log.startsWith('run.early') && sequence < cancelled,
      );
      expect(new Set(begunBefore.map(({ log }) => log)).size).toBeLessThan(50);
    });
  },
  () => ({ maxDescendants: LIMIT, leaseSeconds: 30, slots: { reducer: 1, model: 16, tool: 4 } }),
);
