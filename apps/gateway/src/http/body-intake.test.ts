import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { ManualClock } from '@pawl/ports';
import { fastify } from 'fastify';
import { expect, onTestFinished, test, vi } from 'vitest';
import { echo, expectProblem, serve } from '../gateway.fixture.ts';
import { readJsonBodies } from './bodies.ts';
import { BodyIntake } from './body-intake.ts';
import { HTTP_LIMITS } from './limits.ts';

const KIB = 1024;
const headers = { 'content-type': 'application/json' };
const textOf = (kib) => JSON.stringify('a'.repeat(kib * KIB));

/** A server with room for 500 KiB, which answers a request only when the test says so. */
async function open(limits = {}) {
  const clock = new ManualClock(0);
  const timers = vi.spyOn(clock, 'after');
  const server = fastify({ forceCloseConnections: true });
  readJsonBodies(server, new BodyIntake(clock, { ...HTTP_LIMITS, bodyBytesInFlight: 500 * KIB, ...limits }));
  const parsed = [];
  server.post('/', () => new Promise((answer) => parsed.push(() => answer('ok'))));
  onTestFinished(() => server.close());
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  return {
    url,
    clock,
    parsed,
    post: (body) => fetch(url, { method: 'POST', headers, body }).then((response) => response.text(), String),
    /** Resolves once room has been asked for so many times. A body asks for its bytes, and then for its values. */
    asked: (times) =>
      expect
        .poll(() => timers.mock.calls.filter(([ms]) => ms === HTTP_LIMITS.bodyWaitMs))
        .toHaveLength(times),
  };
}

test.each([
  ['bytes', textOf(300), {}, 3],
  ['values', JSON.stringify(Array(40_000).fill(0)), { bodyValuesInFlight: 50_000 }, 4],
])(
  'a body waits until another has left room for its %s, and a small one does not',
  async (_, body, limits, asks) => {
    const { post, parsed, asked } = await open(limits);
    const answers = [post(body), post(body)];
    await asked(asks);
    answers.push(post('1'));
    await expect.poll(() => parsed).toHaveLength(2);
    parsed[0]();
    await expect.poll(() => parsed).toHaveLength(3);
    for (const answer of parsed) answer();
    expect(await Promise.all(answers)).toEqual(['ok', 'ok', 'ok']);
  },
);

test('a request that only waits for its run gives up its room', async () => {
  const { post, parsed, asked, clock } = await open();
  void [post(textOf(300)), post(textOf(300))];
  await asked(3);
  await expect.poll(() => parsed).toHaveLength(1);
  clock.jumpTo(HTTP_LIMITS.bodyHoldMs);
  await expect.poll(() => parsed).toHaveLength(2);
});

test('a body that finds no room in time is told to try again', async () => {
  const { post, asked, clock } = await open();
  const answer = post(textOf(600));
  await asked(1);
  clock.jumpTo(HTTP_LIMITS.bodyWaitMs);
  expect(await answer).toContain('busy with other large requests');
});

test('a sender that stops halfway is dropped, and its room goes to the next', async () => {
  const { url, post, parsed, asked } = await open({ stallMs: 500 });
  const stalled = request(url, { method: 'POST', headers: { ...headers, 'content-length': 400 * KIB } });
  const dropped = once(stalled, 'error');
  stalled.write(textOf(100));
  await asked(1);
  void post(textOf(300));
  await dropped;
  await expect.poll(() => parsed).toHaveLength(1);
});

test('five million tiny values get 413 at every door, and are never parsed', async () => {
  const { send, post } = await serve();
  const body = `{"type":"agent:run","input":{"agentRef":"echo","rows":[${'{},'.repeat(5_000_000)}{}]}}`;
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  for (const path of ['/v1/runs', '/v1/signals', '/v1/definitions', '/mcp', '/a2a/agent/echo']) {
    expectProblem(
      await send(path, { method: 'POST', headers, body }),
      413,
      'BODY_TOO_LARGE',
      /more than 1000000 values/,
    );
  }
  expect(parse.mock.calls.filter(([json]) => json.length === body.length)).toHaveLength(0);
  expect((await post('/v1/runs?wait=30', echo())).body.status).toBe('completed');
});

test('a body without a length is taken up to the limit, and refused past it', async () => {
  const { url } = await serve();
  async function chunked(kib) {
    const sending = request(`${url}/v1/runs`, { method: 'POST', headers });
    sending.write(JSON.stringify(echo('a'.repeat(kib * KIB))));
    const [response] = await once(sending.end(), 'response');
    await text(response);
    return response.statusCode;
  }
  expect([await chunked(200), await chunked(17 * KIB)]).toEqual([200, 413]);
});
