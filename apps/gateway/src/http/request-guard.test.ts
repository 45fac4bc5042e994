import { once } from 'node:events';
import { get as httpGet } from 'node:http';
import { expect, test, vi } from 'vitest';
import { echo, expectProblem, serve } from '../gateway.fixture.ts';
import { GatewayModule } from '../index.ts';

/** fetch does not let its caller set Host. */
async function statusWith(url, headers) {
  const [response] = await once(httpGet(url, { headers, agent: false }), 'response');
  response.resume();
  return response.statusCode;
}

test.each(['127.0.0.1', '127.0.0.2', 'localhost', '::1'])(
  'without auth the gateway may listen on %s',
  async (host) => {
    expect((await GatewayModule.on({ host })).module).toBe(GatewayModule);
  },
);

test.each(['0.0.0.0', '::', '192.0.2.1', 'localhost.example'])(
  'only with auth may it listen on %s',
  async (host) => {
    await expect(GatewayModule.on({ host })).rejects.toMatchObject({
      code: 'INVALID_CONFIG',
      message: expect.stringContaining('Add auth to pawl.yaml'),
    });
    const auth = { tokens: [{ secretRef: 'A', user: 'a' }] };
    expect((await GatewayModule.on({ host, auth }, { read: () => 'token' })).module).toBe(GatewayModule);
  },
);

test('without auth, every route takes only a loopback Host', async () => {
  const { url } = await serve();
  for (const host of ['localhost:9000', 'LOCALHOST', '[::1]:7420']) {
    expect(await statusWith(`${url}/v1/runs`, { host })).toBe(200);
  }
  for (const host of ['site.example', '127.0.0.1.site.example:7420']) {
    expect(await statusWith(`${url}/v1/runs`, { host })).toBe(403);
  }
  expect(await statusWith(`${url}/%761/runs`, { host: 'site.example' })).toBe(403);
  expect(await statusWith(`${url}/metrics`, { host: 'site.example' })).toBe(403);
});

test('the API takes only its own Origin', async () => {
  const { url, get, send } = await serve();
  const startFrom = (origin) =>
    send('/v1/runs', {
      method: 'POST',
      headers: { origin, 'content-type': 'application/json' },
      body: JSON.stringify(echo()),
    });
  for (const origin of ['https://site.example', 'http://127.0.0.1:1', 'null']) {
    expectProblem(await startFrom(origin), 403, 'FORBIDDEN');
  }
  expect((await get('/v1/runs')).body.items).toEqual([]);
  expect((await startFrom(url)).status).toBe(200);
});

test('a start that comes early waits for the definitions, and is turned away if they take long', async () => {
  let letGo;
  const { core, get, post } = await serve({ held: new Promise((resolve) => (letGo = resolve)) });
  const tooEarly = await post('/v1/runs', echo('Hi.', { id: 'too-early' }));
  expectProblem(tooEarly, 503, 'UNAVAILABLE');
  expect(tooEarly.headers.get('retry-after')).toBe('1');

  const waits = vi.spyOn(core.clock, 'after');
  const early = post('/v1/runs?wait=30', echo('Hi.', { id: 'early' }));
  await expect.poll(() => waits.mock.calls.length).toBeGreaterThan(0);
  waits.mockRestore();
  letGo();
  expect((await early).body.status).toBe('completed');
  expect((await get('/v1/runs')).body.items).toMatchObject([{ id: 'early' }]);
});
