import { setTimeout } from 'node:timers/promises';
import { samplePhoto } from '@pawl/fake-providers';
import { expect, test } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { API_KEY, DONE, onEveryHost, shop, unlessOnDbos } from '../world.fixture.ts';

const DOWN = { status: 503 };
/** An outage whose end the provider announces, so that the next turn probes. */
const BRIEFLY_DOWN = { status: 503, headers: { 'retry-after-ms': '1' } };
const SETTINGS = {
  leaseSeconds: 15,
  prices: [
    {
      provider: 'anthropic',
      model: 'dear',
      inputPerMillion: 10,
      outputPerMillion: 0,
      cacheReadPerMillion: 1,
      cacheWritePerMillion: 20,
    },
    { provider: 'gemini', model: 'gemini-3-cheap', inputPerMillion: 2, outputPerMillion: 0 },
  ],
};

onEveryHost(
  'fallbacks',
  (world) => {
    function spare(provider, model, script, rest = {}) {
      world.script(model, script);
      return { provider, model, baseURL: world.provider.baseURL(provider), secretRef: 'PROVIDER', ...rest };
    }

    test('a fallback takes over in mid-run and hands back, and each has its own headers, reasoning and price', async () => {
      const usage = { inputTokens: 1_000_000, outputTokens: 1 };
      // The outage is over by the time that the fallback's tool answers.
      world.handlers.set('b', () => setTimeout(5, 'did b'));
      const turn = (tag) => ({ calls: [shop(tag)], reasoning: `About ${tag}.`, usage });
      const cached = { ...usage, cacheReadTokens: 500_000, cacheWriteTokens: 500_000 };
      const agent = await world.agent(
        {
          model: 'dear',
          auditTurns: true,
          allowedToolNamespaces: ['shop'],
          headers: { 'x-team': { secretRef: 'PROVIDER' } },
          fallbacks: [spare('gemini', 'gemini-3-cheap', [turn('b')])],
        },
        [turn('a'), BRIEFLY_DOWN, { ...DONE, usage: cached }],
      );
      const file = samplePhoto();
      const run = await world.run(agent, { input: { prompt: [{ type: 'text', text: 'Go.' }, file] } });

      expect(run).toMatchObject({ status: 'completed', usage: { cost: 10 + 2 + 10.5 } });
      expect(world.tags).toEqual(['a', 'b']);
      const turns = await world.events(run, 'agent.turn');
      expect(turns.map(({ attributes }) => attributes['gen_ai.request.model'])).toEqual([
        'dear',
        'gemini-3-cheap',
        'dear',
      ]);
      const [last, [other]] = [world.requests('dear').at(-1), world.requests('gemini-3-cheap')];
      expect(last.messages.flatMap(({ reasoned }) => reasoned ?? [])).toEqual([true, false]);
      expect([last.headers['x-team'], other.headers['x-team']]).toEqual([API_KEY, undefined]);
      expect(other.messages[0].files).toHaveLength(1);
      expect(JSON.stringify([await world.pawl.runs.journal(run.id), world.logs])).not.toContain(API_KEY);
    });

    test('an outage costs one failed call', async () => {
      const agent = await world.agent({ fallbacks: [spare('openai', 'standby', [DONE])] }, [DOWN]);
      expect((await world.run(agent)).status).toBe('completed');
      const runs = await Promise.all(Array.from({ length: 8 }, () => world.run(agent)));
      expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(['completed']));
      expect(world.requests(agent)).toHaveLength(1);
    });

    test('a fallback with a smaller window writes the summary, under its own settings', async () => {
      const fallback = spare('openai', 'small', () => DONE, { contextTokens: 1000, temperature: 0.5 });
      const agent = await world.agent({ auditTurns: true, fallbacks: [fallback] }, [
        { text: 'word '.repeat(2000) },
        DOWN,
      ]);
      await world.run(agent, { conversationId: agent });
      const run = await world.run(agent, { conversationId: agent });
      expect(run.status).toBe('completed');
      expect(await world.events(run, 'agent.compacted')).toMatchObject([{ summary: DONE.text }]);
      expect(world.requests('small').map(({ body }) => body.temperature)).toEqual([0.5, 0.5]);
    });

    test('a fork goes on with the fallback that had the call, and under another version with its own model', async () => {
      const script = [{ calls: [shop('a')], reasoning: 'Hm.' }, DONE];
      const tools = { allowedToolNamespaces: ['shop'] };
      const agent = await world.agent({ ...tools, fallbacks: [spare('gemini', 'gemini-3-forked', script)] }, [
        DOWN,
      ]);
      const run = await world.run(agent);
      const { seq } = (await world.pawl.runs.events(run.id)).findLast(({ type }) => type === 'call.rerouted');
      await world.agent({ ...tools, name: agent }, script);

      for (const version of [{}, { ref: agent }]) {
        const fork = await world.end(await world.pawl.runs.fork(run.id, { at: seq, ...version }));
        expect(fork.status).toBe('completed');
      }
      const turnsSentTo = (model) => world.requests(model).flatMap(({ messages }) => messages[1] ?? []);
      expect(turnsSentTo('gemini-3-forked')).toMatchObject([{ reasoned: true }, { reasoned: true }]);
      expect(turnsSentTo(agent)).toMatchObject([{ reasoned: false }]);
    });

    test("a workflow's infer node has the spec's settings and fallbacks", async () => {
      const fallbacks = [spare('openai', 'inferring', [{ text: '{"verdict":"yes"}' }])];
      const agentRef = await world.agent({ temperature: 0.1, fallbacks }, [DOWN]);
      const run = await world.end(
        await world.flow(
          row({ kind: 'infer', agentRef, prompt: 'Judge.', schema: { verdict: 'string' }, writes: 'out' }),
        ),
      );
      expect(run.status).toBe('completed');
      expect(world.requests(agentRef)).toMatchObject([{ body: { temperature: 0.1 } }]);
      expect(world.requests('inferring')).toHaveLength(1);
    });

    unlessOnDbos(world, 'It has no pauses.')(
      "a pause of the fallback's provider holds its call",
      async () => {
        const agent = await world.agent({ fallbacks: [spare('gemini', 'held', [DONE])] }, [DOWN]);
        await world.pawl.pauses.pause({ target: 'provider:gemini' });
        const run = await world.begin(agent);
        await expect
          .poll(async () => (await world.pawl.runs.get(run.id)).waitingOn?.paused?.target)
          .toBe('provider:gemini');
        await world.pawl.pauses.resume('provider:gemini');
        expect((await world.end(run)).status).toBe('completed');
      },
    );

    unlessOnDbos(world, 'It has no cooldowns.')(
      "a call with a fallback does not wait out another agent's 429",
      async () => {
        const limited = [{ status: 429, headers: { 'retry-after': '200' } }];
        const waiting = await world.begin(await world.agent({ model: 'busy' }, limited));
        await expect.poll(() => world.events(waiting, 'call.deferred')).toHaveLength(1);
        const agent = await world.agent(
          { model: 'busy', fallbacks: [spare('openai', 'idle', [DONE])] },
          limited,
        );
        expect((await world.run(agent)).status).toBe('completed');
        expect(world.requests('busy')).toHaveLength(1);
      },
    );
  },
  () => SETTINGS,
);
