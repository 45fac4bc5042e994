import { EmptyResultSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { connectTo, NEVER, SECRET } from './client.fixture.ts';
import { DeskServer, EVERYTHING, saying } from './server.fixture.ts';

let desk;
beforeEach(() => (desk = new DeskServer()).start());
afterEach(() => desk.stop());

const connect = (settings = {}, env?) =>
  connectTo(settings.command ? settings : { url: desk.url, ...settings }, env);

const text = (text) => ({ type: 'text', text });
const IMAGE = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const FILE = { type: 'file', data: 'AAAA', mediaType: 'image/png' };

test("a call carries its run's trace in _meta", async () => {
  desk.tools.set('give', { run: () => saying('1') });
  const trace = { traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`, tracestate: 'shop=1' };
  const call = { context: {}, runId: 'r', idempotencyKey: 'r.e1', signal: NEVER, trace };
  await connect().server.call('desk:give', {}, call);
  expect(desk.calls).toMatchObject([{ _meta: trace }]);
});

test('a result becomes a value to point into', async () => {
  desk.tools.set('give', { run: (result) => result });
  const { call } = connect();
  for (const [result, value] of [
    [
      { content: [text('Sunny.')], structuredContent: { sky: 'clear' } },
      { sky: 'clear', _content: 'Sunny.' },
    ],
    [
      { content: [text('{"sky": 1}'), IMAGE], structuredContent: { sky: 1 } },
      { sky: 1, _content: FILE },
    ],
    [{ content: [text('{"sky": 1}')], structuredContent: { sky: 1 } }, { sky: 1 }],
    [{ content: [text('a'), text('2')], structuredContent: { result: ['a', 2] } }, { result: ['a', 2] }],
    [{ content: [text('More.')], structuredContent: { _content: 1 } }, [{ _content: 1 }, 'More.']],
    [saying('{"id":9007199254740993}'), { id: '9007199254740993' }],
    [saying('{"ids":[1]}'), { ids: [1] }],
    [saying('42'), 42],
    [saying('12345678901234567890'), '12345678901234567890'],
    [saying('Sunny \ud83d'), 'Sunny \ufffd'],
    [{ content: [text('[1]'), IMAGE] }, [[1], FILE]],
    [{ content: [IMAGE], structuredContent: { shot: IMAGE } }, { shot: FILE }],
    [{ content: [{ ...IMAGE, type: 'audio', mimeType: 'audio/wav' }] }, { ...FILE, mediaType: 'audio/wav' }],
    [
      { content: [{ type: 'resource', resource: { uri: 'file:///a/b.bin?v=1', blob: 'AAAA' } }] },
      { ...FILE, mediaType: 'application/octet-stream', name: 'b.bin', uri: 'file:///a/b.bin?v=1' },
    ],
    [{ content: [] }, null],
  ])
    expect(await call('give', result)).toEqual({ ok: true, value });
  expect((await call('give', saying('['.repeat(99) + ']'.repeat(99)))).error.code).toBe(
    'TOOL_INVALID_RESULT',
  );
});

test('an error keeps its screenshot beside its text', async () => {
  desk.tools.set('give', { run: (result) => result });
  expect(
    await connect().call('give', { content: [text('No such button.'), IMAGE], isError: true }),
  ).toMatchObject({
    error: { message: 'No such button.' },
    output: { files: [FILE] },
  });
});

test('an error that the server answers with is coded, and is not retried', async () => {
  desk.tools.set('give', { run: (result) => result });
  desk.tools.set('throw', {
    inputSchema: { type: 'object', required: ['code'] },
    run: ({ code }) => Promise.reject(new McpError(code, 'No.')),
  });
  const { call } = connect();
  for (const [name, args, code, message] of [
    ['give', saying('Sold out.', { isError: true }), 'MCP_TOOL_ERROR', 'Sold out.'],
    ['give', saying({ code: 'NO_STOCK', message: 'Sold out.' }, { isError: true }), 'NO_STOCK', 'Sold out.'],
    ['throw', { code: -32000 }, 'MCP_TOOL_ERROR', 'No.'],
    ['throw', { code: -32602 }, 'TOOL_INVALID_ARGUMENTS', 'Invalid arguments for desk:throw: No.'],
    ['throw', {}, 'TOOL_INVALID_ARGUMENTS', expect.stringContaining('code')],
    ['absent', {}, 'TOOL_UNRESOLVED', expect.stringContaining('desk:absent')],
  ]) {
    const { error, retry } = await call(name, args);
    expect({ error, retry }).toEqual({ error: { code, message } });
  }
  expect(desk.calls).toHaveLength(4);
});

test('a tool that runs for 90 s and reports progress is not cut off, and one that goes silent is', async () => {
  let running;
  desk.tools.set('slow', { run: (_, extra) => new Promise((finish) => (running = { finish, ...extra })) });
  const [usual, strict] = [connect(), connect({ timeoutSeconds: 40 })];
  await Promise.all([usual.server.describe(), strict.server.describe()]);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const begin = async ({ call }) => {
    running = undefined;
    const outcome = call('slow');
    while (!running) await new Promise(setImmediate);
    return { outcome };
  };

  for (const client of [usual, strict]) {
    const { outcome } = await begin(client);
    for (let progress = 1; progress <= 3; progress++) {
      vi.advanceTimersByTime(30_000);
      const params = { progressToken: running._meta.progressToken, progress };
      await running.sendNotification({ method: 'notifications/progress', params });
      // The answer shows that the client has read what came before on this stream.
      await running.sendRequest({ method: 'ping' }, EmptyResultSchema);
    }
    running.finish(saying('Done.'));
    expect(await outcome).toEqual({ ok: true, value: 'Done.' });
  }

  const { outcome } = await begin(strict);
  vi.advanceTimersByTime(40_000);
  expect(await outcome).toMatchObject({
    retry: 'transient',
    error: { message: expect.stringContaining('timed out') },
  });
});

test('a tool that cannot be used leaves the others in the list', async () => {
  desk.tools.set('b', { description: 'Second.' });
  desk.tools.set('broken', { inputSchema: 'none' });
  desk.tools.set('a', { inputSchema: { anyOf: [{ required: ['id'] }] } });
  const { server, log } = connect();
  expect((await server.describe()).value).toEqual({
    capabilities: [
      { name: 'desk:a', description: 'a', schema: { anyOf: [{ required: ['id'] }] } },
      { name: 'desk:b', description: 'Second.', schema: { type: 'object' } },
    ],
    prefixes: ['desk:', 'desk://tickets/'],
  });
  expect(log.info.mock.calls).toEqual([[{ server: 'desk', tool: 'broken' }, expect.any(String)]]);
});

test('a token is read for each request, and is in no error', async () => {
  desk.token = 'the-rotated-token';
  const env = {};
  const { server } = connect({ secretRef: 'DESK' }, env);
  const problem = async () => (await server.describe()).error?.message;
  expect(await problem()).toContain('Set PAWL_SECRET_DESK');
  env.PAWL_SECRET_DESK = SECRET;
  await expect.poll(problem).toContain('Not for Bearer [secret] (HTTP 401)');
  env.PAWL_SECRET_DESK = desk.token;
  await expect.poll(problem).toBeUndefined();
});

test('a secret is hidden in the keys of a result, and behind the escapes of its JSON text', async () => {
  desk.tools.set('give', { run: (result) => result });
  const { call } = connect({ secretRef: 'DESK' });
  const keyed = await call('give', { content: [], structuredContent: { [SECRET]: 1 } });
  const escaped = await call('give', saying(`["${SECRET.replaceAll('-', '\\u002d')}"]`));
  expect([keyed.value, escaped.value]).toEqual([{ '[secret]': 1 }, ['[secret]']]);
});

test('a command that is missing, or that ends at once, says why', async () => {
  const problem = async (settings) => (await connect(settings).server.describe()).error.message;
  expect(await problem({ command: 'no-such-mcp-server' })).toContain('spawn no-such-mcp-server ENOENT');
  const args = ['-c', 'echo "Bad key $KEY" >&2'];
  expect(await problem({ command: 'sh', args, env: { KEY: { secretRef: 'DESK' } } })).toContain(
    'Bad key [secret]',
  );
});

test('a call in flight when its server dies is a transient fault', async () => {
  desk.tools.set('hang', { run: () => new Promise(() => undefined) });
  const outcome = connect().call('hang');
  await expect.poll(() => desk.calls).toHaveLength(1);
  await desk.stop();
  expect(await outcome).toMatchObject({ retry: 'transient', error: { code: 'MCP_UNAVAILABLE' } });
  await desk.start();
});

test('a resource is polled if its server takes no subscriptions', async () => {
  desk.subscribable = false;
  const hints = [];
  const { server } = connect();
  const subscription = server.subscribe('desk://a', (hint) => hints.push(hint));
  expect(await subscription.read(NEVER)).toEqual({ ok: true, value: { version: 'absent' } });
  // One hint comes from the opening of the stream.
  await expect.poll(() => hints.slice(0, 2)).toEqual(['unsure', 'unsure']);
  expect(desk.subscribers('desk://a')).toBe(0);
  subscription.end();
});

test('a child that dies is started again, and its subscribers are told to look', async () => {
  const args = ['-c', 'echo $$ >&2; exec "$@"', 'sh', EVERYTHING.command, ...EVERYTHING.args];
  const { server, call, log } = connect({ command: 'sh', args });
  const listener = vi.fn();
  const subscription = server.subscribe('demo://resource/static/document/features.md', listener);
  const before = await subscription.read(NEVER);
  // The resource was polled for as long as the child took to start.
  listener.mockClear();

  process.kill(Number(log.info.mock.calls[0][0].line), 'SIGKILL');
  await expect.poll(() => listener.mock.calls[0]).toEqual(['unsure']);
  await expect.poll(() => call('echo', { message: 'back' })).toEqual({ ok: true, value: 'Echo: back' });
  expect(await subscription.read(NEVER)).toEqual(before);
  subscription.end();
});

test('a server that needs over a minute to start is given its timeoutSeconds', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  let requests = 0;
  desk.beforeServing = () => {
    // The first is server/discover.
    if (++requests === 1) return;
    desk.beforeServing = undefined;
    vi.advanceTimersByTime(90_000);
    vi.useRealTimers();
  };
  expect(await connect({ timeoutSeconds: 120 }).server.describe()).toMatchObject({ ok: true });
});

test("a server is sent only the members of a run's context that its settings list", async () => {
  desk.tools.set('give', { run: () => saying('1') });
  const context = { tenant: 'acme', email: 'kim@example.com' };
  await connect().call('give', {}, context);
  await connect({ context: ['tenant', 'absent', 'constructor'] }).call('give', {}, context);
  expect(desk.calls.map(({ _meta }) => _meta.context)).toEqual([undefined, { tenant: 'acme' }]);
});
