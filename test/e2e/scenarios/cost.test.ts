import { describe, expect, test } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, delegate, DONE, shop, ONE_HOST, useWorld } from '../world.fixture.ts';

const price = (model, more?) => ({
  provider: 'anthropic',
  model,
  inputPerMillion: 2,
  outputPerMillion: 10,
  ...more,
});
const MODELS = ['plain', 'looping', 'parent', 'child', 'author', 'node', 'silent', 'payer', 'repriced'];
const prices = [
  ...MODELS.map((model) => price(model)),
  price('cached', { cacheReadPerMillion: 0.2, cacheWritePerMillion: 2.5 }),
];

/** A turn that costs 0.1. */
const dime = (turn) => ({ ...turn, usage: { inputTokens: 25_000, outputTokens: 5000 } });
const SHOPS = { allowedToolNamespaces: ['shop'], maxIterations: 50 };

// Results reach the reducer in one encoding on both stores.
describe('cost', () => {
  const world = useWorld(ONE_HOST, () => ({ prices }));

  test('a run reports the sum of its turns, in lists too, and one with no price reports none', async () => {
    const agent = await world.agent({ name: 'plain', ...SHOPS }, [
      dime(calling(shop('a'))),
      dime(calling(shop('b'))),
      dime(DONE),
    ]);
    const run = await world.run(agent);
    expect(run.usage).toEqual({ inputTokens: 75_000, outputTokens: 15_000, cost: 0.3 });
    expect((await world.pawl.runs.list()).items[0].usage.cost).toBe(0.3);
    expect((await world.run(await world.agent({}, [DONE]))).usage).not.toHaveProperty('cost');
  });

  test('cached tokens have their own prices, or else that of input, also in a turn that fails', async () => {
    const usage = {
      inputTokens: 1_000_000,
      outputTokens: 1000,
      cacheReadTokens: 700_000,
      cacheWriteTokens: 200_000,
    };
    const costOf = async (name, turn) => {
      const run = await world.run(await world.agent({ name }, [{ ...turn, usage }]));
      return [run.status, run.usage.cost];
    };
    expect(await costOf('cached', DONE)).toEqual(['completed', 0.85]);
    expect(await costOf('cached', { text: 'Do', stop: 'truncated' })).toEqual(['failed', 0.85]);
    expect(await costOf('plain', DONE)).toEqual(['completed', 2.01]);
  });

  test('maxCost ends a run before the turn that would follow its reaching the cap', async () => {
    const agent = await world.agent({ name: 'looping', maxCost: 0.8, ...SHOPS }, [dime(calling(shop('a')))]);
    expect(await world.run(agent)).toMatchObject({
      error: { code: 'AGENT_COST_BUDGET' },
      usage: { cost: 0.8 },
    });
    expect(world.requests(agent)).toHaveLength(8);
  });

  test('children get a share of the cap, and what they spend counts for their parent', async () => {
    await world.agent({ name: 'child', ...SHOPS }, [dime(calling(shop('a')))]);
    const fields = { name: 'parent', maxCost: 0.7, subAgents: ['child'], parallelToolCalls: true };
    const run = await world.run(
      await world.agent(fields, [dime(calling(delegate('child'), delegate('child', 'Again.'))), dime(DONE)]),
    );

    expect((await world.events(run, 'child.started')).map(({ grant }) => grant.maxCost)).toEqual([0.2, 0.2]);
    expect((await world.events(run, 'child.failed')).map(({ error }) => error.code)).toEqual([
      'AGENT_COST_BUDGET',
      'AGENT_COST_BUDGET',
    ]);
    expect(run).toMatchObject({ status: 'completed', usage: { cost: 0.6 } });
  });

  test('the cap binds a graph that the agent runs, and the agents of its nodes', async () => {
    await world.agent({ name: 'node', ...SHOPS }, [dime(calling(shop('a')))]);
    const workflow = row({ kind: 'agent', agentRef: 'node', instruction: 'Shop.', writes: 'out' });
    const fields = {
      name: 'author',
      maxCost: 0.7,
      allowedToolNamespaces: ['shop', 'workflow'],
      subAgents: ['node'],
    };
    const run = await world.run(
      await world.agent(fields, [dime(calling({ name: 'workflow__run', args: { workflow } })), dime(DONE)]),
    );

    expect(world.requests('node')).toHaveLength(3);
    expect(world.results('author')[0]).toContain('cost: the run has cost 0.3 of 0.3');
    expect(run.usage.cost).toBe(0.5);
  });

  test('under a cap, its own or an inherited one, a model with no price is not called', async () => {
    const capped = await world.agent({ maxCost: 1 }, [DONE]);
    expect((await world.run(capped)).error).toMatchObject({
      code: 'MODEL_UNPRICED',
      message: expect.stringContaining(capped),
    });
    const free = await world.agent({}, [DONE]);
    const run = await world.run(
      await world.agent({ name: 'payer', maxCost: 1, subAgents: [free] }, [calling(delegate(free)), DONE]),
    );
    expect(await world.events(run, 'child.failed')).toMatchObject([{ error: { code: 'MODEL_UNPRICED' } }]);
    expect([...world.requests(capped), ...world.requests(free)]).toEqual([]);
  });

  test('a turn that reports no usage is charged by estimate, and says so', async () => {
    const run = await world.run(
      await world.agent({ name: 'silent', maxCost: 1 }, [{ ...DONE, usage: null }]),
    );
    expect(run.warnings).toEqual([expect.stringContaining('counted an estimate')]);
    expect(run.usage).toMatchObject({ estimated: true, cost: expect.toSatisfy((cost) => cost > 0) });
  });

  test.each([
    ['AGENT_TOKEN_BUDGET', { maxTotalTokens: 1500 }],
    ['AGENT_COST_BUDGET', { maxCost: 1e-9 }],
  ])('a stream that keeps breaking ends its run with %s', async (code, cap) => {
    const broken = { text: 'word '.repeat(4000), midway: () => Promise.reject(new Error('Cut.')) };
    const agent = await world.agent({ model: 'silent', ...cap }, [broken]);
    const before = world.requests('silent').length;
    expect(await world.run(agent)).toMatchObject({ error: { code }, usage: { estimated: true } });
    expect(world.requests('silent')).toHaveLength(before + 1);
  });

  test('new prices apply to later calls, and every journal replays as it was', async () => {
    const gate = { approvalNamespaces: ['shop'], approvalMode: 'before' };
    const agent = await world.agent({ name: 'repriced', maxCost: 0.5, ...SHOPS, ...gate }, [
      dime(calling(shop('a'))),
      dime(DONE),
    ]);
    const run = await world.begin(agent);
    const [task] = await world.tasks(run);
    await world.stop();
    await world.start(undefined, {
      config: { prices: [price(agent, { inputPerMillion: 20, outputPerMillion: 100 })] },
    });
    await world.pawl.tasks.approve(task.id);

    expect(await world.end(run)).toMatchObject({ status: 'completed', usage: { cost: 1.1 } });
    expect(await world.divergences()).toEqual([]);
  });
});
