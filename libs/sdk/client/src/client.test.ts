import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { PawlClient, PawlError } from './index.ts';

// What a real gateway answers is tested in apps/gateway. These are the answers that it does not give.

const START = { type: 'agent:run', input: { agentRef: 'echo', prompt: 'Hi.' } };

/** Answers each request with the next of the handlers. */
async function serve(...handlers) {
  const server = createServer((request, response) => handlers.shift()(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

afterEach(() => vi.unstubAllEnvs());

test('the URL comes from the options, then the environment, then the default', () => {
  vi.stubEnv('PAWL_URL', ' ');
  expect(new PawlClient().url).toBe('http://127.0.0.1:7420');
  vi.stubEnv('PAWL_URL', 'https://pawl.example/base/');
  expect(new PawlClient().url).toBe('https://pawl.example/base');
  expect(new PawlClient({ url: 'http://localhost:1' }).url).toBe('http://localhost:1');
});

test.each([{ url: 'localhost:7420' }, { url: 'http://ana:s3cret@localhost' }, { token: 's3cret\n' }])(
  'the options %j are refused without being repeated',
  (options) => {
    expect(() => new PawlClient(options)).toThrow(
      expect.objectContaining({ code: 'INVALID_CONFIG', message: expect.not.stringContaining('s3cret') }),
    );
  },
);

test("the token is sent under the URL's path, and is not shown when the client is logged", async () => {
  const { url } = await serve(({ url: path, headers }, response) =>
    response.end(JSON.stringify({ path, authorization: headers.authorization })),
  );
  vi.stubEnv('PAWL_TOKEN', 's3cret');
  const pawl = new PawlClient({ url: `${url}/base/` });
  expect(await pawl.runs.get('r1')).toEqual({ path: '/base/v1/runs/r1', authorization: 'Bearer s3cret' });
  expect(inspect(pawl, { depth: null })).not.toContain('s3cret');
});

test('a URL at which nothing ever answered fails without retries, and is named', async () => {
  const { url, stop } = await serve();
  await stop();
  const running = new PawlClient({ url, reconnectSeconds: Infinity }).run(START);
  await expect(running).rejects.toBeInstanceOf(PawlError);
  await expect(running).rejects.toMatchObject({ code: 'UNAVAILABLE', message: expect.stringContaining(url) });
});

test('a start whose answer is lost is sent again under the same id', async () => {
  const ids = [];
  const after = (answer) => async (request, response) => {
    ids.push((await json(request)).id);
    answer(response);
  };
  const { url } = await serve(
    after((response) => response.destroy()),
    after((response) => response.writeHead(502).end('Bad gateway')),
    after((response) => response.end(JSON.stringify({ id: ids[0] }))),
  );
  const { id } = await new PawlClient({ url }).runs.start(START);
  expect(id).toMatch(/^[\w-]{36}$/);
  expect(ids).toEqual([id, id, id]);
});

test('an event that is cut off is asked for again', async () => {
  const [first, last] = [
    { seq: 1, type: 'run.started' },
    { seq: 2, type: 'run.completed' },
  ];
  const frame = (event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;
  const paths = [];
  const streaming = (text) => (request, response) => {
    paths.push(request.url);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(text);
  };
  const { url } = await serve(
    streaming(`${frame(first)}: keep-alive\n\n${frame(last).slice(0, -9)}`),
    streaming(frame(last)),
  );
  const events = [];
  for await (const event of new PawlClient({ url }).runs.watch('r1')) events.push(event);
  expect(events).toEqual([first, last]);
  expect(paths).toEqual(['/v1/runs/r1/events?after=0', '/v1/runs/r1/events?after=1']);
});

test.each([200, 302, 404])('a page with the status %i is not taken for an answer', async (status) => {
  const { url } = await serve((_request, response) => response.writeHead(status).end('<html>'));
  await expect(new PawlClient({ url }).runs.list()).rejects.toMatchObject({
    code: 'UNEXPECTED_RESPONSE',
    status,
  });
});

test('a start that cannot be JSON is invalid', async () => {
  const { url } = await serve();
  const start = { ...START, context: { total: 1n } };
  await expect(new PawlClient({ url }).run(start)).rejects.toMatchObject({ code: 'INVALID_INPUT' });
});
