import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { calling, delegate, DONE, hanging, onBothStores, pay, shop } from '../world.fixture.ts';

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
const promptsOf = (requests) => requests.map(({ messages }) => messages[0].text);

/** A model that answers nothing until it is opened. */
function gate() {
  let open;
  const opened = new Promise((resolve) => (open = () => resolve(DONE)));
  return { open, script: () => opened };
}

onBothStores(
  'fair turns',
  (world) => {
    const begin = (agent, prompt, rest?) => world.begin(agent, { input: { prompt }, ...rest });
    const endAll = (runs) => Promise.all(runs.map((run) => world.end(run)));
    const cancelAll = (runs) => Promise.all(runs.map(({ id }) => world.pawl.runs.cancel(id)));
    const holds = (counts, queue = 'model.anthropic') =>
      expect.poll(() => world.queue(queue)).toMatchObject(counts);

    test("a high-priority run, and another tenant's, pass a batch", async () => {
      const { open, script } = gate();
      const agent = await world.agent({}, script);
      const batch = await times(30, () => begin(agent, 'batch', { context: { tenant: 'a' } }));
      const later = [
        await begin(agent, 'low', { priority: 'low' }),
        await begin(agent, 'other', { context: { tenant: 'b' } }),
        await begin(agent, 'high', { priority: 'high', context: { tenant: 'a' } }),
      ];
      await holds({ waiting: 32, inFlight: 1 });
      open();
      await endAll([...batch, ...later]);
      expect(promptsOf(world.requests(agent)).slice(0, 7)).toEqual([
        'batch',
        'high',
        'batch',
        'other',
        'batch',
        'batch',
        'low',
      ]);
    });

    test('a child inherits its priority', async () => {
      const helper = await world.agent({}, [DONE]);
      const run = await world.run(
        await world.agent({ subAgents: [helper] }, [calling(delegate(helper)), DONE]),
        { priority: 'low' },
      );
      const [{ id }] = await world.events(run, 'child.started');
      const [{ start }] = await world.events({ id: `${run.id}~${id}` }, 'run.started');
      expect(start.priority).toBe('low');
    });

    test('an unknown priority is refused', async () => {
      await expect(world.begin('any', { priority: 'urgent' })).rejects.toThrow(
        'priority must be one of high, normal, low',
      );
    });

    test('a provider that stalls stops no other', async () => {
      const agent = await world.agent({}, hanging);
      const stalled = await times(3, () => world.begin(agent));
      await holds({ waiting: 2, inFlight: 1 });
      expect((await world.run(await world.agent({ provider: 'openai' }, [DONE]))).status).toBe('completed');
      await cancelAll(stalled);
    });

    test('a tool that hangs stops no other', async () => {
      const release = world.hold('hung');
      const hung = await world.begin(
        await world.agent({ allowedToolNamespaces: ['shop'], parallelToolCalls: true }, [
          calling(...Array(6).fill(shop('hung'))),
          DONE,
        ]),
      );
      await holds({ waiting: 2, inFlight: 4 }, 'tool.shop');
      const other = await world.run(
        await world.agent({ allowedToolNamespaces: ['pay'] }, [calling(pay('a')), DONE]),
      );
      expect(other.status).toBe('completed');
      release();
      await world.end(hung);
    });

    test('tenants take turns while they wait for a quota', async () => {
      const { open, script } = gate();
      const agent = await world.agent({ name: 'scarce' }, script);
      await world.stop();
      await world.start(undefined, { config: { slots: { reducer: 4, model: 8, tool: 4 } } });
      const runs = await times(12, () => begin(agent, 'a', { context: { tenant: 'a' } }));
      await holds({ throttled: 11 });
      runs.push(...(await times(2, () => begin(agent, 'b', { context: { tenant: 'b' } }))));
      await holds({ throttled: 13 });
      open();
      await endAll(runs);
      expect(promptsOf(world.requests(agent)).slice(0, 6).join('')).toBe('aababa');
    });

    test('each tenant has a quota of its own, and one that has used it holds up no other', async () => {
      const agent = await world.agent({ name: 'rationed' }, [DONE]);
      const first = await times(5, () => begin(agent, 'a', { context: { tenant: 'a' } }));
      await holds({ throttled: 3 });
      await endAll(await times(2, () => begin(agent, 'b', { context: { tenant: 'b' } })));
      expect(promptsOf(world.requests(agent)).join('')).toBe('aabb');
      await cancelAll(first);
    });

    if (world.store !== 'mesh') return;

    test('a start on NATS takes a priority', async () => {
      const nats = await connect({ servers: world.nats.url });
      onTestFinished(() => nats.close());
      const agentRef = await world.agent({}, [DONE]);
      await nats.request(
        'agent.run',
        JSON.stringify({ id: 'soon', agentRef, prompt: 'Go.', priority: 'high' }),
      );
      await world.end({ id: 'soon' });
      const [{ start }] = await world.events({ id: 'soon' }, 'run.started');
      expect([start.priority, start.input.priority]).toEqual(['high', undefined]);
    });

    test('a new replica gets the jobs that a busy one has read ahead', async () => {
      const release = world.hold('stuck');
      const stuck = await world.begin(
        await world.agent({ allowedToolNamespaces: ['shop'], parallelToolCalls: true }, [
          calling(...Array(4).fill(shop('stuck'))),
          DONE,
        ]),
      );
      await holds({ inFlight: 4 }, 'tool.shop');
      const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
      const waiting = await times(10, () => world.begin(agent));
      await holds({ waiting: 10, inFlight: 4 }, 'tool.shop');

      await world.start(['tool'], { key: 'second' });
      await endAll(waiting);
      expect(world.tags.filter((tag) => tag === 'a')).toHaveLength(10);
      release();
      await world.end(stuck);
    });
  },
  () => ({
    leaseSeconds: 30,
    slots: { reducer: 4, model: 1, tool: 4 },
    quotas: [
      { provider: 'anthropic', model: 'scarce', concurrency: 1 },
      { provider: 'anthropic', model: 'rationed', perTenant: true, requestsPerMinute: 2 },
    ],
  }),
);
