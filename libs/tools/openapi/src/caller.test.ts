import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useCertificate } from '../../../providers/src/http/tls.fixture.ts';
import { redirect, serve } from '../../connectors/src/http/http.fixture.ts';
import { behindTls, useTunnelTo } from '../../connectors/src/http/tunnel.fixture.ts';
import { json, load, SECRETS, served, withOperation } from './api.fixture.ts';

const READ = withOperation({});
const WRITE = withOperation({ method: 'post' });
const { KEY, OTHER, PAIR } = SECRETS;
const apiKey = (location) => ({ type: 'apiKey', in: location, name: 'key' });

const secured = (securitySchemes, security = Object.keys(securitySchemes).map((name) => ({ [name]: [] }))) =>
  withOperation({}, { security, components: { securitySchemes } });

const echo =
  (status) =>
  (response, { url, headers }) =>
    json(status, { url, headers }, { 'x-url': url })(response);

describe('a secret', () => {
  test.each([
    [{ a: apiKey('header') }, 'KEY', { headers: { key: KEY } }],
    [{ a: apiKey('query') }, 'KEY', { url: `/v1/things?key=${encodeURIComponent(KEY)}` }],
    [{ a: apiKey('cookie') }, 'KEY', { headers: { cookie: `key=${KEY}` } }],
    [{ a: { type: 'http', scheme: 'Basic' } }, 'PAIR', { headers: { authorization: `Basic ${btoa(PAIR)}` } }],
    [
      { a: { type: 'http', scheme: 'basic' } },
      'KEY',
      { headers: { authorization: `Basic ${btoa(`${KEY}:`)}` } },
    ],
    [
      { a: apiKey('query'), b: { type: 'http', scheme: 'bearer' } },
      'KEY',
      { url: '/v1/things', headers: { authorization: `Bearer ${KEY}` } },
    ],
    [{}, 'KEY', { headers: { authorization: `Bearer ${KEY}` } }],
  ])('goes where %j says, and is in no result or error', async (schemes, secretRef, expected) => {
    for (const status of [200, 400]) {
      const { call, requests } = await served(secured(schemes), { secretRef }, echo(status));
      const outcome = JSON.stringify(await call());
      expect(requests).toMatchObject([expected]);
      expect(outcome).toContain('[secret]');
      expect(outcome).not.toMatch(/not-leak|Basic \w/);
    }
  });

  test('is given for each scheme where an operation needs several, and in headers', async () => {
    const document = secured({ a: apiKey('header'), b: apiKey('query') }, [{ a: [], b: [] }]);
    await expect(load(document, { secretRef: 'KEY' })).rejects.toThrow('The document has: a, b.');
    expect((await load(document)).notices).toEqual([expect.stringContaining('credentials for: op')]);

    const security = { a: { secretRef: 'KEY' }, b: { secretRef: 'OTHER' } };
    const headers = { 'x-version': '2', 'x-pair': { secretRef: 'PAIR' } };
    const { call, requests } = await served(document, { security, headers });
    await call();
    expect(requests).toMatchObject([
      { url: `/v1/things?key=${OTHER}`, headers: { key: KEY, 'x-version': '2', 'x-pair': PAIR } },
    ]);
  });

  test('that begins with its scheme is hidden without it too', async () => {
    const headers = { authorization: { secretRef: 'WHOLE' } };
    const { call } = await served(READ, { headers }, (response, request) =>
      response.writeHead(401).end(`Unknown: ${request.headers.authorization.split(' ')[1]}`),
    );
    expect((await call()).error.message).toContain('Unknown: [secret]');
  });

  test('does not spoil an answer without a body', async () => {
    const { call } = await served(WRITE, { secretRef: 'KEY' }, (response) => response.writeHead(204).end());
    expect(await call()).toEqual({ ok: true, value: { status: 204, headers: {} } });
  });

  test('is not sent to an operation that is public', async () => {
    const { call, requests } = await served(withOperation({ security: [] }), { secretRef: 'KEY' });
    await call();
    expect(requests[0].headers).not.toHaveProperty('authorization');
  });

  test('that is missing lets even a write wait for it', async () => {
    const { call, requests } = await served(WRITE, { secretRef: 'ABSENT' });
    expect(await call()).toMatchObject({
      retry: 'transient',
      safeToRepeat: true,
      error: { message: expect.stringContaining('ABSENT') },
    });
    expect(requests).toEqual([]);
  });

  test('follows a redirect within the origin, and none to another', async () => {
    const other = await serve();
    const { call, requests } = await served(
      secured({ a: apiKey('query') }),
      { secretRef: 'KEY' },
      (response, { url }) =>
        redirect(302, url.startsWith('/v1') ? url.replace('/v1', '/v2') : other.url + url)(response),
    );
    const location = `${other.url}/v2/things?key=[secret]`;
    expect(await call()).toMatchObject({ value: { status: 302, headers: { location } } });
    expect([requests.length, other.requests.length]).toEqual([2, 0]);
  });
});

describe('client credentials', () => {
  async function withIssuer(issue, respond = echo(200)) {
    const issuer = await serve((response) => issue(issuer.requests)(response));
    const oauth2 = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: `${issuer.url}/token` } } };
    const oauth = { clientId: 'pawl', secretRef: 'OTHER' };
    return { issuer, ...(await served(secured({ oauth2 }, [{ oauth2: ['read'] }]), { oauth }, respond)) };
  }
  const numbered = (expires_in) => (seen) =>
    json(200, { access_token: `access-token-${seen.length}`, token_type: 'Bearer', expires_in });
  const tokensOf = (requests) => requests.map(({ headers }) => headers.authorization.at(-1));

  test('give calls one token, which is in no result', async () => {
    const { issuer, call, requests } = await withIssuer(numbered(3600));
    const outcomes = await Promise.all([call(), call(), call()]);
    expect(tokensOf(requests)).toEqual(['1', '1', '1']);
    expect(JSON.stringify(outcomes)).not.toContain('access-token');
    expect(issuer.requests).toMatchObject([{ body: 'scope=read&grant_type=client_credentials' }]);
  });

  test('renew a token that has expired', async () => {
    const { call, requests } = await withIssuer(numbered(0));
    await call();
    await call();
    expect(tokensOf(requests)).toEqual(['1', '2']);
  });

  test('renew a refused token once', async () => {
    const { call, requests } = await withIssuer(numbered(3600), json(401, {}));
    expect(await call()).toMatchObject({ error: { code: 'HTTP_401' } });
    expect(tokensOf(requests)).toEqual(['1', '2']);
  });

  test('go in the body for an issuer that refuses the header, and a refusal is not remembered', async () => {
    const { issuer, call } = await withIssuer((seen) =>
      seen.length < 4 ? json(401, { error: 'invalid_client' }) : numbered(60)(seen),
    );
    const refusal = await call();
    expect(refusal).toMatchObject({ safeToRepeat: true, error: { code: 'HTTP_NO_CREDENTIALS' } });
    expect(refusal.error.message).toContain('invalid_client');
    expect(await call()).toMatchObject({ ok: true });
    expect(issuer.requests[3].body).toContain(`client_secret=${OTHER}`);
  });
});

describe('a call', () => {
  test('carries the idempotency key only if it writes, and the trace', async () => {
    const trace = { traceparent: `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01` };
    for (const [document, key] of [
      [READ, undefined],
      [WRITE, 'r1/1/0'],
    ]) {
      const { call, requests } = await served(document);
      await call({}, 'op', { trace });
      expect(requests[0].headers['idempotency-key']).toBe(key);
      expect(requests[0].headers).toMatchObject(trace);
    }
  });

  test.each([
    ['application/json', '{"id":9007199254740993}', { id: '9007199254740993' }],
    ['application/json', '{"cut', '{"cut'],
    ['text/csv', 'a,b', 'a,b'],
    ['image/png', Buffer.from([0x89, 0xff]), { type: 'file', mediaType: 'image/png', data: 'if8=' }],
  ])('returns a body of %s, and no cookie', async (type, bytes, body) => {
    const headers = { 'content-type': type, link: '<b>; rel=next' };
    const { call } = await served(READ, {}, (response) =>
      response.writeHead(200, { ...headers, 'set-cookie': 'a=b' }).end(bytes),
    );
    expect(await call()).toEqual({ ok: true, value: { status: 200, headers, body } });
  });

  test.each([
    [404, {}, {}],
    [501, {}, {}],
    [301, { location: '/elsewhere' }, {}],
    [429, {}, { retry: 'transient', safeToRepeat: true }],
    [429, { 'retry-after': '7' }, { retry: 'transient', safeToRepeat: true, retryAfterMs: 7000 }],
    [
      403,
      { 'retry-after': new Date(0).toUTCString() },
      { retry: 'transient', safeToRepeat: true, retryAfterMs: 0 },
    ],
    [408, {}, { retry: 'transient' }],
    [408, { 'retry-after': '1' }, { retry: 'transient', retryAfterMs: 1000 }],
    [503, { 'retry-after': '1' }, { retry: 'transient', retryAfterMs: 1000 }],
    [500, {}, { retry: 'bounded' }],
  ])('that writes and gets %i with %j fails with %j', async (status, headers, advice) => {
    const { call, requests } = await served(WRITE, {}, json(status, { why: 'no' }, headers));
    const message = expect.stringContaining(status === 301 ? '/elsewhere' : '{"why":"no"}');
    expect(await call()).toEqual({ ok: false, error: { code: `HTTP_${status}`, message }, ...advice });
    expect(requests).toHaveLength(1);
  });

  test('is safe to repeat only if no connection was made', async () => {
    const { call, close } = await served(WRITE, {}, (response) => response.destroy());
    const error = (text) => ({ code: 'HTTP_CONNECTION_FAILED', message: expect.stringContaining(text) });
    expect(await call()).toEqual({ ok: false, retry: 'transient', error: error('may have arrived') });
    close();
    expect(await call()).toEqual({
      ok: false,
      retry: 'transient',
      safeToRepeat: true,
      error: error('was not sent'),
    });
  });

  test('whose response is too large fails if it reads, and has succeeded if it writes', async () => {
    const huge = json(200, 'x'.repeat(3_000_000));
    expect(await (await served(READ, {}, huge)).call()).toMatchObject({ error: { code: 'HTTP_TOO_LARGE' } });
    expect((await (await served(WRITE, {}, huge)).call()).value.warning).toContain('its body is lost');
  });

  test('goes through the proxy that the environment names, unless NO_PROXY lists the host', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    const proxy = await serve();
    const { call, url, requests } = await served(WRITE);
    vi.stubEnv('http_proxy', proxy.url).stubEnv('no_proxy', 'other.example');
    await call();
    expect([proxy.requests.map((each) => each.url), requests]).toEqual([[`${url}/v1/things`], []]);
    proxy.close();
    expect(await call()).toMatchObject({ safeToRepeat: true });
    vi.stubEnv('no_proxy', '127.0.0.1');
    expect(await call()).toMatchObject({ ok: true });
  });
});

describe('a write over HTTPS', () => {
  const certificate = useCertificate();
  const cutSecond = (requests) => (response) => (requests().length < 2 ? response.end() : response.destroy());
  const MAY_HAVE_RUN = { ok: false, retry: 'transient', error: expect.anything() };

  test('arrives, and may have run if it is cut off', async () => {
    const { url, requests } = await serve(cutSecond(() => requests));
    const { call } = await load(WRITE, { baseURL: await behindTls(url, certificate) });
    expect([(await call()).ok, await call(), requests.length]).toEqual([true, MAY_HAVE_RUN, 2]);
  });

  test('does the same through a tunnel, and has not run if the tunnel is refused', async () => {
    const { url, requests } = await serve(cutSecond(() => requests));
    const proxy = await useTunnelTo(await behindTls(url, certificate));
    const { call } = await load(WRITE, { baseURL: 'https://api.test', secretRef: 'KEY' });
    expect([(await call()).ok, await call(), proxy.tunnels[0]]).toEqual([true, MAY_HAVE_RUN, 'api.test:443']);
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(requests[0].headers).not.toHaveProperty('proxy-authorization');

    proxy.refusal = 407;
    const refused = await call();
    expect([refused.safeToRepeat, requests.length]).toEqual([true, 2]);
    expect(refused.error.message).toMatch(/was not sent.*\(407\)/);
    expect(refused.error.message).not.toContain('hunter2');
  });
});
