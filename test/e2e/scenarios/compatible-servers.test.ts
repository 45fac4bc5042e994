import { startFakeProvider } from '@pawl/fake-providers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, shop, useWorld } from '../world.fixture.ts';

const SHOP = { provider: 'openai', allowedToolNamespaces: ['shop'] };
const refusal = (status, message) => ({ status, body: { error: { message } } });

describe('on a compatible server', () => {
  const world = useWorld('embedded');

  test.each(['vllm', 'ollama', 'groq', 'openrouter'])(
    '%s: an agent uses tools and answers in JSON',
    async (profile) => {
      const turns = [
        { reasoning: 'Look.', calls: [shop('a'), shop('b')] },
        {},
        { reasoning: 'Hm.', text: '{"days":2}' },
      ];
      const server = await startFakeProvider({ profile, reply: () => turns.shift() });
      onTestFinished(() => server.close());
      const outputSchema = { type: 'object', properties: { days: { type: 'integer' } }, required: ['days'] };

      const run = await world.run(
        await world.agent({ ...SHOP, baseURL: server.baseURL('openai'), outputSchema }, []),
      );

      expect(run).toMatchObject({
        output: { data: { days: 2 } },
        usage: { inputTokens: 30, outputTokens: 15 },
      });
      expect(server.requests[1].messages[2].results).toMatchObject([
        { content: expect.stringContaining('did a') },
        { content: expect.stringContaining('did b') },
      ]);
    },
  );

  test('a call that the server can never parse ends the run after three requests', async () => {
    const agent = await world.agent(SHOP, [refusal(500, 'error parsing tool call: raw=')]);
    expect((await world.run(agent)).error).toMatchObject({ code: 'LLM_ERROR', reason: 'malformed' });
    expect(world.requests(agent)).toHaveLength(3);
  });

  test('an agent without tools is compacted, and goes on, where the model takes none', async () => {
    const agent = await world.agent({ provider: 'openai' }, ({ tools, system, messages }) => {
      if (tools.length > 0) return refusal(400, 'gemma3 does not support tools');
      if (JSON.stringify(messages).length > 6000)
        return refusal(500, 'the request exceeds the available context size');
      return { text: system.startsWith('You summarise') ? 'They talked.' : 'Well, well. '.repeat(150) };
    });
    for (let round = 0; round < 6; round++)
      expect((await world.run(agent, { conversationId: agent })).error).toBeUndefined();
    expect(world.requests(agent).filter(({ tools }) => tools.length > 0)).toMatchObject([
      { tools: [{ name: 'pawl__recall' }] },
    ]);
  });

  test('a nudge, and a call with no name, leave a conversation valid after a restart', async () => {
    const turns = [calling(shop('a'), { name: '' }), {}, DONE, DONE];
    const agent = await world.agent({ ...SHOP, provider: 'anthropic' }, () => ({
      reasoning: 'Hm.',
      ...turns.shift(),
    }));
    const first = await world.run(agent, { conversationId: agent });
    await world.restart();
    const second = await world.run(agent, { conversationId: agent });

    expect([first.status, second.status]).toEqual(['completed', 'completed']);
    const [nudged, later] = world.requests(agent).slice(2);
    expect(later.messages).toMatchObject([...nudged.messages, { reasoned: true }, { role: 'user' }]);
  });
});
