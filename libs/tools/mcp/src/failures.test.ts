import { expect, onTestFinished, test, vi } from 'vitest';
import { connectTo } from './client.fixture.ts';
import { scriptedServer, status } from './scripted-server.fixture.ts';
import { HEARTBEAT_MS } from './session.ts';

const FOUND = { ok: true, value: 'found' };
const UNKNOWN_OUTCOME = {
  ok: false,
  retry: 'transient',
  error: expect.objectContaining({ code: 'MCP_UNAVAILABLE' }),
};
const EVENTS = { 'content-type': 'text/event-stream' };

/** Begins a call that the server answers only when it is told to. */
async function holdCall(desk, call) {
  const usual = desk.handlers['tools/call'];
  let answer;
  desk.handlers['tools/call'] = ({ reply }) => (answer = () => reply({ result: usual }));
  const outcome = call('look');
  await expect.poll(() => answer).toBeDefined();
  desk.handlers['tools/call'] = usual;
  return () => (answer(), outcome);
}

test.each([
  [429, '7', { retryAfterMs: 7000, safeToRepeat: true }],
  [429, 'soon', { safeToRepeat: true }],
  [503, '7', { retryAfterMs: 7000 }],
])(
  'HTTP %i with Retry-After %s makes a call wait, and leaves the session and its other calls',
  async (code, header, expected) => {
    const desk = await scriptedServer();
    const { call } = connectTo({ url: desk.url });
    const finish = await holdCall(desk, call);
    desk.handlers.before = status(code, { 'retry-after': header });
    expect(await call('look')).toEqual({ ...UNKNOWN_OUTCOME, ...expected });
    delete desk.handlers.before;
    expect([await finish(), await call('look'), desk.count('initialize')]).toEqual([FOUND, FOUND, 1]);
  },
);

test('a server that asked for a pause is not asked for its lists during it', async () => {
  const inAMinute = new Date(Date.now() + 60_000).toUTCString();
  const desk = await scriptedServer({ 'tools/list': status(429, { 'retry-after': inAMinute }) });
  const { server } = connectTo({ url: desk.url });
  expect((await server.describe()).retryAfterMs).toBeGreaterThan(0);
  expect([(await server.describe()).ok, desk.count('tools/list')]).toEqual([false, 1]);
});

test.each([400, 403, 413, 415, 422])(
  'HTTP %i for one call is an error of that call, and is not retried',
  async (code) => {
    const desk = await scriptedServer({ 'tools/call': status(code) });
    expect(await connectTo({ url: desk.url }).call('look')).toEqual({
      ok: false,
      error: { code: 'MCP_TOOL_ERROR', message: expect.stringContaining(`HTTP ${code}`) },
    });
  },
);

test.each([400, 404])(
  'a session that gets %i for everything is replaced, and its call in flight still ends',
  async (code) => {
    const desk = await scriptedServer();
    const { call } = connectTo({ url: desk.url });
    const finish = await holdCall(desk, call);
    desk.handlers.before = status(code);
    expect(await call('look')).toEqual({ ...UNKNOWN_OUTCOME, safeToRepeat: true });
    delete desk.handlers.before;
    await expect.poll(() => call('look')).toEqual(FOUND);
    expect([await finish(), desk.count('initialize')]).toEqual([FOUND, 2]);
    await expect.poll(() => desk.requests.filter(({ method }) => method === 'DELETE')).toHaveLength(1);
  },
);

test.each([
  ['an empty list', [], 1],
  ['null', null, 1],
  ['an error', undefined, 1],
  ['an empty body', status(200), 1],
  ['HTTP 400', status(400), 1],
  ['HTTP 500', status(500), 1],
  ['a broken connection', ({ response }) => response.destroy(), 1],
  ['HTTP 404', status(404), 2],
])('a ping that gets %s ends no call', async (_, ping, sessions) => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const desk = await scriptedServer({ ping });
  const { call } = connectTo({ url: desk.url });
  const finish = await holdCall(desk, call);
  // A second ping is sent only once the first has been judged.
  await vi.waitUntil(
    async () => {
      vi.advanceTimersByTime(HEARTBEAT_MS);
      await call('look');
      return desk.count('ping') >= 2 && desk.count('initialize') >= sessions;
    },
    { timeout: 20_000, interval: 20 },
  );
  expect([await finish(), desk.count('initialize') > 1]).toEqual([FOUND, sessions > 1]);
});

test.each([
  [
    'is cut',
    ({ response }) => response.writeHead(200, EVENTS).write(': working\n\n', () => response.destroy()),
  ],
  ['ends', ({ response }) => response.writeHead(200, EVENTS).end(': working\n\n')],
  ['cannot be resumed', ({ response }) => response.writeHead(200, EVENTS).end('id: 1\nretry: 1\ndata: \n\n')],
])(
  'a call whose stream %s before the answer has an unknown outcome at once, and is sent once',
  async (_, handler) => {
    const desk = await scriptedServer({ 'tools/call': handler });
    expect(await connectTo({ url: desk.url }).call('look')).toEqual(UNKNOWN_OUTCOME);
    expect(desk.count('tools/call')).toBe(1);
  },
);

test('a stream that can be resumed brings its answer', async () => {
  const desk = await scriptedServer();
  const result = desk.handlers['tools/call'];
  desk.handlers['tools/call'] = ({ message: { id }, response }) => {
    desk.handlers.before = ({ request, response: resumed }) =>
      request.headers['last-event-id'] === '1' &&
      resumed.writeHead(200, EVENTS).end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
    response.writeHead(200, EVENTS).end('id: 1\nretry: 1\ndata: \n\n');
  };
  expect([await connectTo({ url: desk.url }).call('look'), desk.count('tools/call')]).toEqual([FOUND, 1]);
});

test.each([
  [{ error: { code: -32001, message: 'No.' } }, 200],
  [{ error: { code: -32000, message: 'No.' } }, 200],
  [{ error: { code: 'E_STOCK', message: 'No.' }, result: null }, 200],
  [{ error: 'No.' }, 200],
  [{ error: { code: -32603, message: 'No.' }, id: null }, 200],
  [{ error: { code: -32603, message: 'No.' } }, 500],
  [{ error: { code: -32600, message: 'No.' }, id: null }, 400],
])("the error %j with HTTP %i is the server's answer", async (answer, code) => {
  const desk = await scriptedServer({ 'tools/call': ({ reply }) => reply(answer, code) });
  expect(await connectTo({ url: desk.url }).call('look')).toEqual({
    ok: false,
    error: { code: 'MCP_TOOL_ERROR', message: 'No.' },
  });
});

test.each([
  [{ result: [] }, { value: null }],
  [{ result: { content: null } }, { value: null }],
  [
    { result: { content: [null, { type: 'text', text: 'a' }], _meta: [] }, error: null, took: 3 },
    { value: 'a' },
  ],
  [
    { result: { content: [{ type: 'image', text: null, data: 'AAAA', mimeType: 'image/png' }] } },
    { value: { type: 'file' } },
  ],
  [{ result: 'done' }, { error: { code: 'TOOL_INVALID_RESULT' } }],
])('the loosely written answer %j is read', async (answer, expected) => {
  const desk = await scriptedServer({ 'tools/call': ({ reply }) => reply(answer) });
  expect(await connectTo({ url: desk.url }).call('look')).toMatchObject(expected);
});
