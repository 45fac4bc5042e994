import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../gateway.fixture.ts';

async function connect(mode) {
  const gateway = await serve();
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', gateway.url)));
  onTestFinished(() => client.close());
  return { client, gateway };
}

test.each([
  ['auto', '2026-07-28'],
  ['legacy', '2025-11-25'],
])('a client in the mode %s speaks %s, runs an agent, and is promised no notices', async (mode, revision) => {
  const { client } = await connect(mode);
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  expect(client.getServerCapabilities()).toEqual({
    tools: { listChanged: false },
    resources: { listChanged: false },
  });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('agent__echo');

  const call = { name: 'agent__echo', arguments: { prompt: 'Hello.' }, _meta: { idempotencyKey: 'k' } };
  const { content, structuredContent } = await client.callTool(call);
  expect(content).toEqual([{ type: 'text', text: 'Hello.' }]);
  expect((await client.callTool(call)).structuredContent.id).toBe(structuredContent.id);
  expect((await client.readResource({ uri: 'agent://workflow' })).contents[0].text).toContain('workflows');
  await expect(client.callTool({ name: 'missing' })).rejects.toMatchObject({ code: -32602 });
});

test.each(['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'])(
  'a client of %s is answered in it, in JSON, with its code for an unknown resource',
  async (protocolVersion) => {
    const { send } = await serve();
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const ask = async (method, params, more = {}) => {
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
      return (await send('/mcp', { method: 'POST', headers: { ...headers, ...more }, body })).body;
    };

    const hello = { protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    expect((await ask('initialize', hello)).result.protocolVersion).toBe(protocolVersion);
    const version = { 'mcp-protocol-version': protocolVersion };
    expect((await ask('resources/read', { uri: 'agent://none' }, version)).error.code).toBe(-32002);
  },
);

test('in 2026-07-28 an unknown resource is an invalid parameter, and a subscription is granted nothing', async () => {
  const { client } = await connect('auto');
  await expect(client.readResource({ uri: 'agent://none' })).rejects.toMatchObject({ code: -32602 });
  expect((await client.listen({ toolsListChanged: true })).honoredFilter).toEqual({});
});

test('a client that reads only the structured content is told not to start a waiting run again', async () => {
  const { client } = await connect('auto');
  const { content, structuredContent } = await client.callTool({
    name: 'agent__clerk',
    arguments: { prompt: '1' },
  });
  expect(structuredContent).toMatchObject({ status: 'waiting', advice: content[0].text });
  expect(structuredContent.advice).toContain('do not start it again');
});
