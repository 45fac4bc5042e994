import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { jetstream } from '@nats-io/jetstream';
import { connect, headers } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { callThenAnswer, mesh, project, readyUrl, spec } from '../cli/project.fixture.ts';
import { CALLER, pathsOf, startCollector } from './collector.fixture.ts';

const [HTTP, NATS, A2A, MCP, REPEAT, UNSAMPLED, FLOW] = [...'1234567'].map((digit) => digit.repeat(32));
const under = (trace, flags = '01') => `00-${trace}-${CALLER.span}-${flags}`;
const input = { agentRef: 'boss', prompt: 'words-of-the-customer' };

const workflow = {
  start: 'nap',
  nodes: {
    nap: { kind: 'wait', on_uri: 'app://never', timeout_ms: 1, edges: { timeout: 'ask' } },
    ask: { kind: 'agent', agentRef: 'clerk', instruction: 'Pay.', edges: { ok: 'done' } },
    done: { kind: 'halt', status: 'completed' },
  },
};

/** So that only a process that stops exports anything. */
const HOURLY = { OTEL_BSP_SCHEDULE_DELAY: '3600000', OTEL_METRIC_EXPORT_INTERVAL: '3600000' };

test("a start by HTTP, NATS, A2A or MCP makes one trace under its first caller's, and SIGTERM exports them", async () => {
  const [collector, servers] = await Promise.all([startCollector(), mesh()]);
  const agents = {
    boss: spec('boss', 'subAgents: [clerk]'),
    clerk: spec('clerk', 'allowedToolNamespaces: [till]'),
  };
  const { start } = await project(agents, callThenAnswer, { ...servers, ...collector.env, ...HOURLY });
  const server = start(['serve', ...SERVICES]);
  const url = await readyUrl(server);
  const nats = await connect({ servers: servers.PAWL_NATS_URL });
  const mcp = new Client({ name: 'test', version: '1' });
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', url)));
  onTestFinished(() => Promise.all([nats.close(), mcp.close()]));

  async function post(path, traceparent, body) {
    const sent = { 'content-type': 'application/json', 'a2a-version': '1.0', traceparent };
    return (await fetch(url + path, { method: 'POST', headers: sent, body: JSON.stringify(body) })).json();
  }
  async function publish(traceparent, id) {
    const sent = headers();
    sent.set('Traceparent', traceparent);
    const results = nats.subscribe(`agent.result.${id}`, { max: 1 });
    await jetstream(nats).publish('agent.run', JSON.stringify({ id, ...input }), { headers: sent });
    for await (const result of results) return result.json();
  }
  const message = { messageId: 'm1', role: 'ROLE_USER', parts: [{ text: input.prompt }] };
  const a2a = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
  const startAll = (http, onNats, byA2a, byMcp) =>
    Promise.all([
      post('/v1/runs?wait=30', under(http), { id: 'on-http', type: 'agent:run', input }),
      publish(under(onNats), 'on-nats'),
      post('/a2a/agent/boss', under(byA2a), a2a),
      mcp.callTool({
        name: 'agent__boss',
        arguments: { prompt: input.prompt },
        _meta: { idempotencyKey: 'k1', traceparent: under(byMcp) },
      }),
    ]);

  const first = await startAll(HTTP, NATS, A2A, MCP);
  expect(await startAll(REPEAT, REPEAT, REPEAT, REPEAT)).toEqual(first);
  await publish(under(UNSAMPLED, '00'), 'unsampled');
  await post('/v1/runs?wait=30', under(FLOW), { type: 'workflow:run', input: { workflow } });
  expect(collector.received()).toBe('');
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });

  const pathsIn = (id) => pathsOf(collector.spans.filter(({ trace }) => trace === id));
  for (const [trace, entrance] of [
    [HTTP, 'POST /v1/runs > '],
    [NATS, ''],
    [A2A, 'POST /a2a/:kind/:ref > '],
    [MCP, ''],
  ]) {
    const boss = `${entrance}invoke_agent boss`;
    const clerk = `${boss} > invoke_agent clerk`;
    expect(
      pathsIn(trace)
        .filter((path) => !/ > (step|wait) \S+$/.test(path))
        .sort(),
    ).toEqual([
      ...(entrance ? [entrance.slice(0, -3)] : []),
      boss,
      ...Array(2).fill(`${boss} > chat m1`),
      clerk,
      ...Array(2).fill(`${clerk} > chat m1`),
      `${clerk} > execute_tool till:pay`,
    ]);
  }
  expect(pathsIn(FLOW)).toEqual(
    expect.arrayContaining(
      ['wait timer', 'invoke_agent clerk > execute_tool till:pay'].map(
        (path) => `POST /v1/runs > invoke_workflow > ${path}`,
      ),
    ),
  );
  expect(pathsIn(REPEAT).sort()).toEqual(['POST /a2a/:kind/:ref', 'POST /v1/runs']);
  expect(pathsIn(UNSAMPLED)).toEqual([]);
  expect(collector.points).toContainEqual(
    expect.objectContaining({ name: 'gen_ai.client.operation.duration', count: 22 }),
  );
  expect(collector.received()).not.toContain(input.prompt);
});
