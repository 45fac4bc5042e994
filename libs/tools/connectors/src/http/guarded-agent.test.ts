import { expect, test, vi } from 'vitest';
import { callContext, coded } from '../call.fixture.ts';
import { createToolbox } from '../toolbox.ts';
import { httpConnector } from './connector.ts';
import { redirect, request, serve, toLoopback } from './http.fixture.ts';

const BLOCKED = coded('HTTP_BLOCKED', expect.stringContaining('http.allow'));

test.each([
  'http://127.0.0.1',
  'https://127.0.0.1',
  'http://2130706433',
  'http://[::ffff:127.0.0.1]',
  'http://app.test',
  'https://app.test',
])('loopback is refused when written as %s', async (origin) => {
  const { port, requests } = await serve();
  expect(await request({ url: `${origin}:${port}` }, { allow: [] })).toEqual(BLOCKED);
  expect(requests).toEqual([]);
});

test("the system's resolver is guarded too", async () => {
  const url = `http://localhost:${(await serve()).port}`;
  const call = (allow) =>
    createToolbox([httpConnector({ allow })]).call('http:request', { url }, callContext());
  expect(await call([])).toEqual(BLOCKED);
  expect(await call(['127.0.0.1'])).toMatchObject({ value: { body: 'ok' } });
});

test('a name is resolved once, so the address that was checked is the one connected to', async () => {
  const { port } = await serve();
  const resolve = vi.fn(toLoopback);
  expect(await request({ url: `http://app.test:${port}` }, { resolve })).toMatchObject({ ok: true });
  expect(resolve).toHaveBeenCalledOnce();
});

test.each(['127.0.0.1', 'other.test'])('an allowed host cannot redirect to %s', async (host) => {
  const inner = await serve();
  const outer = await serve(redirect(302, `http://${host}:${inner.port}`));
  expect(await request({ url: `http://app.test:${outer.port}` }, { allow: ['app.test'] })).toEqual(BLOCKED);
  expect([outer.requests.length, inner.requests.length]).toEqual([1, 0]);
});

test.each(['127.0.0.1', 'app.test'])('an allowed port of %s cannot redirect to another', async (host) => {
  const inner = await serve();
  const outer = await serve(redirect(302, `http://${host}:${inner.port}`));
  const allow = [`${host}:${outer.port}`];
  expect(await request({ url: `http://${host}:${outer.port}` }, { allow })).toEqual(BLOCKED);
  expect([outer.requests.length, inner.requests.length]).toEqual([1, 0]);
});
