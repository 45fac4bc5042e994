import { describe, expect, test } from 'vitest';
import { FORMATS, KEY, serve } from '../provider.fixture.ts';
import { forward, listen, relay, sendJson, startProxy } from './servers.fixture.ts';
import { useCertificate } from './tls.fixture.ts';

const DONE = { text: 'Done.' };

describe('a call with a proxy', () => {
  const certificate = useCertificate();

  test.each(FORMATS)(
    '%s: goes through it, streamed or not, unless NO_PROXY names the host',
    async (format) => {
      const [{ env, ask }, proxy] = [await serve(format, DONE), await startProxy()];
      env.HTTP_PROXY = proxy.origin;
      expect(await ask()).toMatchObject({ value: DONE });
      expect(await ask({ onText: () => undefined })).toMatchObject({ value: DONE });
      env.NO_PROXY = '127.0.0.1';
      expect(await ask()).toMatchObject({ value: DONE });
      expect(proxy.seen).toHaveLength(2);
    },
  );

  test("is tunnelled for HTTPS, and the server does not get the proxy's password", async () => {
    const [{ fake, env, ask }, proxy] = [await serve('anthropic', DONE), await startProxy('ana:p@ss')];
    const secure = await listen(
      async (seen, outgoing) => relay(await forward(fake.baseURL('anthropic') + seen.url, seen), outgoing),
      certificate,
    );
    env.HTTPS_PROXY = proxy.origin.replace('//', '//ana:p%40ss@');
    expect(await ask({ target: { baseURL: secure.origin } })).toMatchObject({ value: DONE });
    expect(proxy.seen).toEqual([new URL(secure.origin).host]);
    expect(secure.requests[0].headers).toMatchObject({ authorization: `Bearer ${KEY}` });
    expect(secure.requests[0].headers).not.toHaveProperty('proxy-authorization');
  });

  test.each(['http', 'https'])(
    'is tried only a few times if the proxy refuses its login, for %s',
    async (scheme) => {
      const [{ env, ask }, proxy] = [await serve('chat', DONE), await startProxy('ana:right')];
      const server = await listen(() => undefined, scheme === 'https' ? certificate : undefined);
      env.HTTP_PROXY = proxy.origin.replace('//', '//ana:hunter2@');
      const { error, retry } = await ask({ target: { baseURL: server.origin } });
      expect(retry).toBe('bounded');
      expect(error.message).toContain(`through the proxy ${proxy.origin}`);
      expect(error.message).not.toContain('hunter2');
    },
  );

  test("names it when it answers in the server's place", async () => {
    const { env, ask } = await serve('chat', DONE);
    const filter = await listen((_, outgoing) => sendJson(outgoing, 403, { error: 'Blocked.' }));
    env.HTTP_PROXY = filter.origin;
    expect((await ask()).error.message).toContain(`through the proxy ${filter.origin}`);
  });

  test('names a variable that is no URL, without its value', async () => {
    const { fake, env, ask } = await serve('chat', DONE);
    env.HTTP_PROXY = 'ftp://ana:hunter2@127.0.0.1';
    expect((await ask()).error).toEqual({
      code: 'INVALID_CONFIG',
      message: 'HTTP_PROXY must be an http:// or https:// URL.',
    });
    expect(fake.connections).toBe(0);
  });
});
