import { describe, expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { calling, delegate, DONE, onEveryHost, pay } from '../world.fixture.ts';

const prices = ['boss', 'helper', 'plain'].map((model) => ({
  provider: 'anthropic',
  model,
  inputPerMillion: 3,
  outputPerMillion: 7,
}));

onEveryHost(
  'search keys',
  (world) => {
    const found = async (query) => (await world.pawl.runs.list(query)).items.map(({ id }) => id).sort();
    const usageOf = async (context, query = {}) => (await world.pawl.usage({ context, ...query })).items;
    const restartWith = async (config) => {
      await world.stop();
      await world.start(SERVICES, { config });
    };

    test('a run and its children carry their keys as text, and are found by them', async () => {
      await world.agent({ name: 'helper' }, [DONE]);
      await world.agent({ name: 'boss', subAgents: ['helper'] }, [calling(delegate('helper')), DONE]);
      await world.agent({ name: 'plain' }, [DONE]);
      const context = { tenant: 'acme', customer: 7, region: 'eu' };
      const run = await world.run('boss', { id: 'tree', context });
      await world.run('plain', { id: 'other', context: { tenant: 'zeta', customer: { id: 7 } } });

      expect(run.context).toEqual({ tenant: 'acme', customer: '7' });
      const { items } = await world.pawl.runs.list({ context: { customer: '7' }, status: 'completed' });
      expect(items.map(({ parentId, context }) => [parentId, context])).toEqual([
        ['tree', run.context],
        [undefined, run.context],
      ]);
      expect(await found({ context: { tenant: 'zeta' } })).toEqual(['other']);
      expect(await found({ context: { tenant: 'zeta', customer: '7' } })).toEqual([]);
    });

    test('a very long value is carried as its digest, and still finds its run', async () => {
      const customer = 'c'.repeat(2000);
      const { context } = await world.run('plain', { id: 'long', context: { customer } });
      expect(context.customer).toMatch(/^sha256:.{43}$/);
      expect([await found({ context: { customer } }), await found({ context })]).toEqual([
        ['long'],
        ['long'],
      ]);
    });

    test.each([
      ['runs?context.region=eu', '"region" is not a search key. Runs can be found by customer, tenant.'],
      ['runs?context.__proto__=x', '"__proto__" is not a search key'],
      ['runs?context=acme', 'context must name a key'],
      ['runs?context.tenant=a&context.tenant=b', 'context.tenant must be given once'],
      ['usage?by=region', '"region" is not a search key'],
      ['usage?by=customer&context.tenant=acme', 'one key at a time'],
      ['usage?since=2030-01-01T09:00:00Z', 'since must be a date'],
      ['usage?cursor=nonsense', 'No page of usage gave this cursor'],
    ])('%s is refused', async (path, reason) => {
      const response = await fetch(`${world.pawl.url}/v1/${path}`);
      expect([response.status, (await response.json()).detail]).toEqual([
        400,
        expect.stringContaining(reason),
      ]);
    });

    describe('usage', () => {
      test("a tenant's usage is its root's, which includes the child's once", async () => {
        const { usage, createdAt } = await world.pawl.runs.get('tree');
        const group = { context: { tenant: 'acme' }, runs: 1, usage };
        expect(usage.cost).toBeGreaterThan(0);
        expect(await usageOf({ tenant: 'acme' })).toEqual([group]);
        expect(await usageOf({ customer: '7' })).toEqual([{ ...group, context: { customer: '7' } }]);

        const day = createdAt.slice(0, 10);
        expect(await usageOf({ tenant: 'acme' }, { since: day })).toEqual([group]);
        expect(await usageOf({ tenant: 'acme' }, { until: day })).toEqual([]);
      });

      test('pages give each tenant once, and the runs without one last', async () => {
        const contexts = [];
        for (let cursor; cursor !== null;) {
          const page = await world.pawl.usage({ limit: 1, cursor });
          contexts.push(page.items.map(({ context }) => context));
          cursor = page.next;
        }
        expect(contexts).toEqual([[{ tenant: 'acme' }], [{ tenant: 'zeta' }], [{}]]);
      });

      test('a fork adds only what it used itself', async () => {
        const turns = [calling(pay('x')), DONE];
        const agent = await world.agent({ allowedToolNamespaces: ['pay'] }, turns);
        const run = await world.run(agent, { context: { tenant: 'forked' } });
        const { seq } = (await world.pawl.runs.events(run.id)).find(({ type }) => type === 'tool.completed');
        await world.end(await world.pawl.runs.fork(run.id, { at: seq }));

        const [, last] = await world.events(run, 'model.completed');
        const inputTokens = run.usage.inputTokens + last.usage.inputTokens;
        expect(await usageOf({ tenant: 'forked' })).toMatchObject([{ runs: 2, usage: { inputTokens } }]);
      });
    });

    test('a key that is added later finds the earlier runs, whose tasks and usage stay as they were', async () => {
      const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
      const agent = await world.agent(gated, [calling(pay('x')), DONE]);
      const [task] = await world.tasks(await world.begin(agent, { id: 'waits', context: { region: 'eu' } }));
      const before = await world.pawl.usage();

      await restartWith({ searchKeys: ['region'] });
      const inEurope = await found({ context: { region: 'eu' } });
      expect(inEurope).toEqual(['tree', expect.stringMatching(/^tree~/), 'waits']);
      expect((await world.pawl.runs.list({ ref: 'boss' })).items[0].context).toEqual({
        tenant: 'acme',
        region: 'eu',
      });
      expect(await world.pawl.usage()).toEqual(before);
      expect(await usageOf({ region: 'eu' })).toMatchObject([{ runs: 2 }]);
      expect((await world.pawl.tasks.list()).items.map(({ id }) => id)).toEqual([task.id]);
    });

    test('a run that a process without the key stored is found by it all the same', async () => {
      await world.run('plain', { id: 'unkeyed', context: { customer: 'late' } });
      await restartWith({});
      expect(await found({ context: { customer: 'late' } })).toEqual(['unkeyed']);
    });
  },
  () => ({ searchKeys: ['customer'], prices }),
);
