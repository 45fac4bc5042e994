import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { calling, DONE, onBothStores, shop, useWorld } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };
const longAgent = (world, turns) =>
  world.agent({ ...SHOP, provider: 'openai', maxIterations: turns + 1 }, [
    ...Array(turns).fill(calling(shop('a'))),
    DONE,
  ]);

onBothStores('pages of a long history', (world) => {
  test('add up to the whole, whether they are read from its front or its end', async () => {
    const { id } = await world.run(await longAgent(world, 12));
    const events = [];
    for (let after = '0'; after !== null;) {
      const page = await (
        await fetch(`${world.pawl.url}/v1/runs/${id}/events?limit=7&after=${after}`)
      ).json();
      events.push(...page.items);
      after = page.next;
    }
    expect(events).toEqual(await world.pawl.runs.events(id));
  });
});

describe('what is read from NATS', () => {
  const world = useWorld('mesh', () => ({ leaseSeconds: 30, slots: { reducer: 16, model: 16, tool: 16 } }));
  let nats;
  beforeAll(async () => (nats = await connect({ servers: world.nats.url })));
  afterAll(() => nats.close());

  /** Counts the requests for a stream's messages during some work, and the most messages that they can bring. */
  async function readsOf(stream, work) {
    const reads = { requests: 0, messages: 0 };
    const callback = (_, { data }) => {
      reads.requests++;
      reads.messages += JSON.parse(Buffer.from(data).toString() || '{}').batch ?? 1;
    };
    const subscriptions = ['STREAM.MSG.GET', 'DIRECT.GET'].map((api) =>
      nats.subscribe(`$JS.API.${api}.${stream}`, { callback }),
    );
    await nats.flush();
    await work();
    await Promise.all(subscriptions.map((subscription) => subscription.drain()));
    return reads;
  }

  test('a run of 100 entries is loaded in a few requests, and its first event without the rest', async () => {
    const { id } = await world.run(await longAgent(world, 50));
    await world.restart(['gateway']);
    const firstPage = await readsOf('PAWL_JOURNAL', async () => {
      const page = await (await fetch(`${world.pawl.url}/v1/runs/${id}/events?limit=1`)).json();
      expect(page).toMatchObject({ items: [{ seq: 1, type: 'run.started' }], next: '1' });
    });
    const whole = await readsOf('PAWL_JOURNAL', () => world.pawl.runs.get(id));
    await world.restart();

    expect(firstPage.messages).toBeLessThan(10);
    expect(whole.messages).toBeGreaterThan(100);
    expect(whole.requests).toBeLessThan(10);
  });

  test('a burst of starts in conversations costs a few reads each, and keeps their order', async () => {
    const agentRef = await world.agent({}, [DONE]);
    const starts = Array.from({ length: 60 }, (_, n) => ({
      id: `burst${n}`,
      conversationId: `burst${n % 20}`,
      agentRef,
      prompt: `${n}`,
    }));
    await world.stop(['reducer']);
    for (const start of starts) await jetstream(nats).publish('agent.run', JSON.stringify(start));
    const { requests } = await readsOf('PAWL_INTAKE', async () => {
      await Promise.all(['', '2'].map((key) => world.start(['reducer'], { key })));
      await expect.poll(() => world.requests(agentRef).length).toBe(starts.length);
    });

    const promptsOf = ({ messages }) =>
      messages.filter(({ role }) => role === 'user').map(({ text }) => Number(text));
    for (const prompts of world.requests(agentRef).map(promptsOf))
      expect(prompts).toEqual(prompts.map((_, turn) => (prompts[0] % 20) + 20 * turn));
    expect(requests).toBeLessThan(4 * starts.length);
  });
});
