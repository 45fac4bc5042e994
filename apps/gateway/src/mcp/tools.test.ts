import { DESCRIPTORS } from '@pawl/definitions';
import { expect, test, vi } from 'vitest';
import { serve, spec } from '../gateway.fixture.ts';

async function gatewayWithAgents(count) {
  const { core, post, send } = await serve();
  const publish = (file, more = {}) => post('/v1/definitions', { ...file, ...more });
  for (let n = 0; n < count; n++) await publish(spec(`agent-${n}`));

  async function listTools() {
    const { body } = await send('/mcp', {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
    return Object.fromEntries(body.result.tools.map((tool) => [tool.name, tool]));
  }
  return { core, publish, listTools };
}

test('listing the tools reads the definitions once, however many there are', async () => {
  const { core, listTools } = await gatewayWithAgents(10);
  const reads = vi.spyOn(core.definitions, 'histories');

  expect((await listTools())['agent__agent-9'].inputSchema.required).toEqual(['prompt']);
  expect(reads).toHaveBeenCalledOnce();
});

test("a listed tool has its current version's description, and not a draft's", async () => {
  const { publish, listTools } = await gatewayWithAgents(0);
  const saying = (description) => ({
    file: 'desk/SKILL.md',
    source: `---\nname: desk\nprovider: anthropic\nmodel: scripted\nmaxIterations: 4\ndescription: ${description}\n---\nHelp.`,
  });

  await publish(saying('First.'));
  expect((await listTools()).agent__desk.description).toBe('First.');
  await publish(saying('Second.'));
  await publish(saying('Draft.'), { stage: true });
  expect((await listTools()).agent__desk.description).toBe('Second.');
});

test('a call does not parse its definition for a description that nobody reads', async () => {
  const { send } = await serve();
  const describe = vi.spyOn(DESCRIPTORS.agent.reader, 'describe');
  const params = { name: 'agent__echo', arguments: { prompt: 'Hello.' } };

  const { body } = await send('/mcp', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });

  expect(body.result.content[0].text).toBe('Hello.');
  expect(describe).not.toHaveBeenCalled();
});
