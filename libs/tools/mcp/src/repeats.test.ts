import { afterEach, beforeEach, expect, test } from 'vitest';
import { connectTo, SECRET } from './client.fixture.ts';
import { DeskServer, saying } from './server.fixture.ts';

let desk;
beforeEach(async () => {
  desk = new DeskServer();
  desk.tools.set('pay', { run: () => saying('Paid.') });
  await desk.start();
});
afterEach(() => desk.stop());

async function connected(settings = {}, env?) {
  const client = connectTo({ url: desk.url, ...settings }, env);
  expect(await client.call('pay')).toEqual({ ok: true, value: 'Paid.' });
  desk.calls.length = 0;
  return client;
}

const NOT_SENT = { retry: 'transient', safeToRepeat: true, error: { code: 'MCP_UNAVAILABLE' } };

test.each([
  [undefined, {}, false],
  [{ idempotentHint: false }, {}, false],
  [{ destructiveHint: false }, {}, false],
  [{ readOnlyHint: 'false' }, {}, false],
  ['none', {}, false],
  [{ readOnlyHint: true }, {}, true],
  [{ idempotentHint: true }, {}, true],
  [undefined, { repeatable: ['look'] }, true],
  [{ idempotentHint: true }, { unrepeatable: ['look'] }, false],
])('a tool with the hints %j and the settings %j may repeat: %s', async (annotations, settings, expected) => {
  desk.tools.set('look', { annotations });
  const { server } = connectTo({ url: desk.url, ...settings });
  expect((await server.describe()).value.capabilities).toHaveLength(2);
  expect(server.repeatable('desk:look')).toBe(expected);
});

test.each([
  [{ readOnlyHint: true }, {}, true],
  [{ idempotentHint: true }, {}, undefined],
  [{ readOnlyHint: true }, { unrepeatable: ['pay'] }, undefined],
])(
  'a tool with the hints %j and the settings %j is read-only: %s',
  async (annotations, settings, expected) => {
    desk.tools.get('pay').annotations = annotations;
    const { server } = connectTo({ url: desk.url, ...settings });
    expect((await server.describe()).value.capabilities[0].readOnly).toBe(expected);
  },
);

test('a tool keeps its hint while its server is away, and is not called on a hint that was withdrawn', async () => {
  desk.tools.get('pay').annotations = { idempotentHint: true };
  const { server, call } = await connected();
  await desk.stop();
  await expect.poll(async () => (await server.describe()).ok).toBe(false);
  expect(server.repeatable('desk:pay')).toBe(true);

  delete desk.tools.get('pay').annotations;
  await desk.start();
  await expect.poll(async () => (await call('pay')).error?.message).toContain('no longer safe to repeat');
  expect([server.repeatable('desk:pay'), desk.calls]).toEqual([false, []]);
});

test('a call to a server that cannot be reached is marked as not sent', async () => {
  const { call } = await connected();
  await desk.stop();
  // A request on a kept connection whose end has not been noticed yet proves nothing.
  await expect.poll(() => call('pay')).toMatchObject(NOT_SENT);
  expect(await connectTo({ url: desk.url }).call('pay')).toMatchObject(NOT_SENT);
  expect(await connectTo({ command: 'no-such-mcp-server' }).call('pay')).toMatchObject(NOT_SENT);
  await desk.start();
});

test('a call in an expired session is marked as not sent, and runs once in the next', async () => {
  const { call } = await connected();
  desk.expireSessions();
  expect(await call('pay')).toMatchObject(NOT_SENT);
  await expect.poll(() => call('pay')).toEqual({ ok: true, value: 'Paid.' });
  expect(desk.calls).toHaveLength(1);
});

test('a call whose token cannot be read is marked as not sent', async () => {
  const env = { PAWL_SECRET_DESK: SECRET };
  const { call } = await connected({ secretRef: 'DESK' }, env);
  env.PAWL_SECRET_DESK = '';
  expect(await call('pay')).toMatchObject(NOT_SENT);
});

test.each([
  [401, true],
  [429, true],
  [408, undefined],
  [500, undefined],
  [502, undefined],
  [503, undefined],
  [504, undefined],
])('a call that is answered with HTTP %i is marked as not sent: %s', async (status, expected) => {
  const { call } = await connected();
  // The opening of the notification stream makes the client list the tools once more.
  await expect.poll(() => desk.listening()).toHaveLength(1);
  await call('pay');
  desk.status = status;
  const { retry, safeToRepeat } = await call('pay');
  expect({ retry, safeToRepeat }).toEqual({ retry: 'transient', safeToRepeat: expected });
});

test('a call that reached its server and got no answer is not marked as not sent', async () => {
  desk.tools.set('hang', { run: () => new Promise(() => undefined) });
  const outcome = (await connected()).call('hang');
  await expect.poll(() => desk.calls).toHaveLength(1);
  await desk.stop();
  expect(await outcome).toEqual({ ok: false, retry: 'transient', error: expect.anything() });
  await desk.start();
});
