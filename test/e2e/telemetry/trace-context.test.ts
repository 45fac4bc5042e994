import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling, delegate, DONE, shop, useWorld } from '../world.fixture.ts';
import { CALLER, TRACEPARENT as traceparent } from './collector.fixture.ts';

describe("With no exporter, a caller's trace is passed on", () => {
  const world = useWorld('embedded', () => ({ http: { allow: ['127.0.0.1'] } }));
  const shopper = () => world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
  const traces = () => world.calls.map(({ trace }) => trace);

  async function post(path, body, headers) {
    const response = await fetch(world.pawl.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    expect(response.status).toBe(200);
    return response.json();
  }
  const start = (agentRef, headers, id?) =>
    post('/v1/runs?wait=30', { id, type: 'agent:run', input: { agentRef, prompt: 'Go.' } }, headers);

  test("to a child's tools, and a repeated start keeps the first trace", async () => {
    const child = await shopper();
    const agent = await world.agent({ subAgents: [child] }, [calling(delegate(child)), DONE]);
    const first = await start(agent, { traceparent, tracestate: 'shop=1' }, 'twice');
    expect(await start(agent, { traceparent: traceparent.replace('5e', '6f') }, 'twice')).toEqual(first);
    expect(await start(agent, {}, 'twice')).toEqual(first);
    expect(traces()).toEqual([{ traceparent, tracestate: 'shop=1' }]);
  });

  test('unless it is malformed', async () => {
    await start(await shopper(), { traceparent: 'nonsense' });
    expect(traces()).toEqual([undefined]);
  });

  test("to a fork from the fork's own request", async () => {
    const { id } = await start(await shopper(), { traceparent: traceparent.replace('5e', '6f') });
    await world.end(await post(`/v1/runs/${id}/fork`, { at: 1 }, { traceparent }));
    expect(traces()[1]).toEqual({ traceparent });
  });

  test("from A2A's headers and from MCP's _meta", async () => {
    const agent = await shopper();
    const message = { messageId: 'm1', role: 'ROLE_USER', parts: [{ text: 'Go.' }] };
    const request = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
    await post(`/a2a/agent/${agent}`, request, { traceparent, 'a2a-version': '1.0' });

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', world.pawl.url)));
    onTestFinished(() => client.close());
    await client.callTool({ name: `agent__${agent}`, arguments: { prompt: 'Go.' }, _meta: { traceparent } });
    expect(traces()).toEqual([{ traceparent }, { traceparent }]);
  });

  test("by http:request, in place of the model's", async () => {
    const seen = [];
    const server = createServer(({ headers }, response) => (seen.push(headers), response.end()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    const call = {
      name: 'http__request',
      args: { url, headers: { traceparent: 'mine', tracestate: 'a=1' } },
    };
    await start(await world.agent({ allowedToolNamespaces: ['http'] }, [calling(call), DONE]), {
      traceparent,
    });
    expect(seen.map((headers) => [headers.traceparent, headers.tracestate])).toEqual([
      [traceparent, undefined],
    ]);
  });

  test('to the log', async () => {
    const { id } = await start(await world.agent({}, [{ status: 400 }]), { traceparent });
    await expect
      .poll(() => world.logs.map((line) => JSON.parse(line)).find(({ runId }) => runId === id))
      .toMatchObject({ message: 'A run failed.', code: 'LLM_ERROR', trace_id: CALLER.trace });
  });
});
