import { Readable } from 'node:stream';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serve } from '../../connectors/src/http/http.fixture.ts';
import { connectTo, NEVER } from './client.fixture.ts';
import { LOOK, scriptedServer, status } from './scripted-server.fixture.ts';
import { saying } from './server.fixture.ts';

/** The official SDK's server, set to speak revision 2026-07-28 alone. */
async function modernServer(tools) {
  const capabilities = { tools: { listChanged: true }, resources: { subscribe: true } };
  const handler = createMcpHandler(
    () => {
      const server = new Server(
        { name: 'desk', version: '1' },
        { capabilities, instructions: 'Look first.' },
      );
      server.setRequestHandler('tools/list', () => ({ tools }));
      server.setRequestHandler('tools/call', ({ params }) =>
        saying({ ...params.arguments, key: params._meta.idempotencyKey }),
      );
      server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
        contents: [{ uri, text: 'open' }],
      }));
      return server;
    },
    { legacy: 'reject' },
  );
  onTestFinished(() => handler.close());
  const { url, requests } = await serve(async (response) => {
    const { method, headers, body } = requests.at(-1);
    const left = new AbortController();
    response.on('close', () => left.abort());
    const answer = await handler.fetch(
      new Request(url, { method, headers, body: body || undefined, signal: left.signal }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body).pipe(response);
    else response.end();
  });
  return { url, requests, handler };
}

/** A server of revision 2026-07-28 that can break its rules. */
const scriptedModern = (handlers) =>
  scriptedServer(
    {
      'server/discover': {
        resultType: 'complete',
        supportedVersions: ['2026-07-28'],
        capabilities: { tools: {} },
        ttlMs: 0,
        cacheScope: 'private',
      },
      initialize: undefined,
      ...handlers,
    },
    { sessions: false },
  );

test('revision 2026-07-28 is spoken, with the headers that it asks for', async () => {
  const marked = (type) => ({ type: 'object', properties: { region: { type, 'x-mcp-header': 'Region' } } });
  const desk = await modernServer([
    { name: 'look', inputSchema: marked('string') },
    { name: 'mismarked', inputSchema: marked('array') },
  ]);
  const { server, call } = connectTo({ url: desk.url });
  expect((await server.describe()).value.capabilities).toMatchObject([
    { name: 'desk:look', instructions: 'Look first.' },
  ]);
  expect(await call('look', { region: 'eu' })).toEqual({ ok: true, value: { region: 'eu', key: 'r.e1' } });
  expect(desk.requests.find(({ headers }) => headers['mcp-method'] === 'tools/call').headers).toMatchObject({
    'mcp-protocol-version': '2026-07-28',
    'mcp-name': 'look',
    'mcp-param-region': 'eu',
  });
});

test('in revision 2026-07-28, changes to tools and resources are heard', async () => {
  const desk = await modernServer([LOOK]);
  const { server } = connectTo({ url: desk.url });
  const [changed, listener] = [vi.fn(), vi.fn()];
  server.follow(changed);
  const subscription = server.subscribe('desk://a', listener);
  expect((await subscription.read(NEVER)).value.value).toBe('open');
  desk.handler.notify.resourceUpdated('desk://a');
  await expect.poll(() => listener).toHaveBeenCalledWith('updated');

  // The first comes of the stream's opening.
  await expect.poll(() => changed).toHaveBeenCalledTimes(1);
  desk.handler.notify.toolsChanged();
  await expect.poll(() => changed).toHaveBeenCalledTimes(2);
  subscription.end();
  await expect.poll(() => desk.handler.bus.listenerCount).toBe(1);
});

test('a program that speaks only revision 2026-07-28 is used', async () => {
  const script = `
    import { McpServer } from '@modelcontextprotocol/server';
    import { serveStdio } from '@modelcontextprotocol/server/stdio';
    serveStdio(() => {
      const server = new McpServer({ name: 'desk', version: '1' });
      server.registerTool('look', {}, () => ({ content: [{ type: 'text', text: 'found' }] }));
      return server;
    }, { legacy: 'reject' });`;
  const args = ['--input-type=module', '-e', script];
  expect(await connectTo({ command: process.execPath, args }).call('look')).toEqual({
    ok: true,
    value: 'found',
  });
});

test.each([
  ['HTTP 500', status(500)],
  ['HTTP 403', status(403)],
  ['an empty body', status(200)],
  ['an empty stream', status(200, { 'content-type': 'text/event-stream' })],
  ['a broken connection', ({ response }) => response.destroy()],
])('an older server that meets server/discover with %s is initialised', async (_, handler) => {
  const { url } = await scriptedServer({ 'server/discover': handler });
  expect(await connectTo({ url }).call('look')).toEqual({ ok: true, value: 'found' });
});

test('in revision 2026-07-28 too, a malformed tool costs only itself', async () => {
  const { url } = await scriptedModern({ 'tools/list': { tools: [null, { name: 7 }, { name: 'look' }] } });
  expect(await connectTo({ url }).call('look')).toEqual({ ok: true, value: 'found' });
});

test('a call that asks for input ends as an error', async () => {
  const inputRequests = { who: { method: 'roots/list' } };
  const desk = await scriptedModern({ 'tools/call': { resultType: 'input_required', inputRequests } });
  expect(await connectTo({ url: desk.url }).call('look')).toEqual({
    ok: false,
    error: { code: 'MCP_TOOL_ERROR', message: expect.stringContaining('which Pawl does not offer') },
  });
});

test('a call whose second round is turned away is not marked as not sent', async () => {
  const desk = await scriptedModern({
    'tools/call': ({ message, reply, response }) =>
      message.params.requestState
        ? response.writeHead(429).end()
        : reply({ result: { resultType: 'input_required', requestState: 'half done' } }),
  });
  const { retry, safeToRepeat } = await connectTo({ url: desk.url }).call('look');
  expect([retry, safeToRepeat, desk.count('tools/call')]).toEqual(['transient', undefined, 2]);
});
