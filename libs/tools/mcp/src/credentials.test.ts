import { request as httpRequest } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serve } from '../../connectors/src/http/http.fixture.ts';
import { connectTo, SECRET } from './client.fixture.ts';
import { scriptedServer, status } from './scripted-server.fixture.ts';
import { saying } from './server.fixture.ts';

const FOUND = { ok: true, value: 'found' };
const HEADERS = { 'x-api-key': { secretRef: 'DESK' }, 'x-team': 'sales' };
const OAUTH = { clientId: 'pawl', secretRef: 'CLIENT' };
const CLIENT_SECRET = 'the-secret-of-the-client';
const json = (response, value, code = 200) =>
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(value));

/** `valid` has the scopes of each token that still counts. */
async function startIssuer(secret = CLIENT_SECRET) {
  const valid = new Map();
  const asked = [];
  const { url, requests } = await serve((response, request) => {
    if (request.method === 'GET') {
      return json(response, {
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        response_types_supported: ['code'],
        token_endpoint_auth_methods_supported: ['client_secret_basic', 'client_secret_post'],
      });
    }
    const form = Object.fromEntries(new URLSearchParams(requests.at(-1).body));
    const { authorization = '' } = request.headers;
    const given =
      form.client_secret ?? decodeURIComponent(atob(authorization.slice(6)).replaceAll('+', ' ')).slice(5);
    if (given !== secret)
      return json(
        response,
        { error: 'invalid_client', error_description: `Not ${given}, ${authorization}` },
        401,
      );
    if (form.scope?.includes('admin')) return json(response, { error: 'invalid_scope' }, 400);
    const token = `access-token-${asked.push(form)}`;
    valid.set(token, form.scope.split(' '));
    json(response, { access_token: token, token_type: 'Bearer', expires_in: 3600 });
  });
  return { url, requests, valid, asked };
}

/** Every request needs the scope `read`, and a call also `guard.callScope`. */
async function guardedServer(issuer) {
  const desk = await scriptedServer();
  const guard = { issuer, callScope: 'read' };
  desk.handlers.before = ({ request, response }) => {
    if (request.url === '/about')
      return json(response, { resource: desk.url, authorization_servers: [guard.issuer.url] });
    const scopes = guard.issuer.valid.get(request.headers.authorization?.slice(7));
    const challenge = (code, more) =>
      response
        .writeHead(code, { 'www-authenticate': `Bearer ${more}, resource_metadata="${desk.url}/about"` })
        .end();
    if (!scopes) return challenge(401, 'scope="read"');
    if (desk.requests.at(-1).body.includes('tools/call') && !scopes.includes(guard.callScope))
      return challenge(403, `error="insufficient_scope", scope="${guard.callScope}"`);
  };
  return { ...desk, guard };
}

async function signedIn(settings = {}, secret = CLIENT_SECRET) {
  const issuer = await startIssuer(secret);
  const desk = await guardedServer(issuer);
  const env = { PAWL_SECRET_DESK: SECRET, PAWL_SECRET_CLIENT: secret };
  const client = connectTo({ url: desk.url, oauth: OAUTH, ...settings }, env);
  expect(await client.call('look')).toEqual(FOUND);
  return { ...client, issuer, desk, env };
}

test('headers go with every request, and their secrets are read each time and are in no result', async () => {
  const desk = await scriptedServer({
    'tools/call': ({ request, reply }) =>
      reply({ result: saying(`Key ${request.headers['x-api-key'].slice(7)}`) }),
  });
  const env = { PAWL_SECRET_DESK: `Bearer ${SECRET}` };
  const { call } = connectTo({ url: desk.url, headers: HEADERS }, env);
  expect(await call('look')).toEqual({ ok: true, value: 'Key [secret]' });
  for (const { headers } of desk.requests)
    expect(headers).toMatchObject({ 'x-api-key': `Bearer ${SECRET}`, 'x-team': 'sales' });

  env.PAWL_SECRET_DESK = 'the-rotated-key';
  await call('look');
  expect(desk.requests.findLast(({ body }) => body).headers['x-api-key']).toBe('the-rotated-key');
  env.PAWL_SECRET_DESK = 'two\nlines';
  expect(await call('look')).toMatchObject({
    safeToRepeat: true,
    error: { message: expect.stringContaining('x-api-key has a line break') },
  });
});

test('a redirect takes no header to another origin', async () => {
  const other = await serve();
  const desk = await scriptedServer({ before: status(307, { location: other.url }) });
  const { error } = await connectTo({ url: desk.url, headers: HEADERS }).call('look');
  expect([error.message, other.requests]).toEqual([expect.stringContaining('not followed'), []]);
});

test("a token comes from the issuer that the server names, and neither sees the other's secrets", async () => {
  const { issuer, desk, call } = await signedIn({ headers: HEADERS });
  expect(issuer.asked).toEqual([{ grant_type: 'client_credentials', scope: 'read', resource: desk.url }]);
  expect(JSON.stringify(issuer.requests)).not.toMatch(/x-api-key|x-team|access-token/);
  expect(JSON.stringify(desk.requests)).not.toMatch(new RegExp(`Basic|${CLIENT_SECRET}`));
  desk.handlers['tools/call'] = ({ request, reply }) =>
    reply({ result: saying(request.headers.authorization) });
  expect(await call('look')).toEqual({ ok: true, value: 'Bearer [secret]' });
});

test('a token that is revoked in mid-session is replaced once, and each call runs once', async () => {
  const { issuer, desk, call } = await signedIn();
  issuer.valid.clear();
  expect(await Promise.all([call('look'), call('look'), call('look')])).toEqual([FOUND, FOUND, FOUND]);
  expect([issuer.asked.length, desk.count('tools/call'), desk.count('initialize')]).toEqual([2, 4, 1]);
});

test('a token is renewed before it expires', async () => {
  const { issuer, desk, call } = await signedIn();
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_500_000);
  onTestFinished(() => later.mockRestore());
  expect(await call('look')).toEqual(FOUND);
  expect([issuer.asked.length, desk.requests.findLast(({ body }) => body).headers.authorization]).toEqual([
    2,
    'Bearer access-token-2',
  ]);
});

test('a scope that a call lacks is asked for, and one that is denied costs only that call', async () => {
  const { issuer, desk, call } = await signedIn();
  desk.guard.callScope = 'admin';
  expect(await call('look')).toEqual({
    ok: false,
    error: { code: 'MCP_TOOL_ERROR', message: expect.stringContaining('admin') },
  });
  desk.guard.callScope = 'write';
  expect([await call('look'), issuer.asked.at(-1).scope]).toEqual([FOUND, 'read write']);
});

test('scopes that are set are never widened', async () => {
  const { issuer, desk, call } = await signedIn({ oauth: { ...OAUTH, scopes: ['read', 'list'] } });
  desk.guard.callScope = 'write';
  expect([(await call('look')).error.code, issuer.asked]).toMatchObject([
    'MCP_TOOL_ERROR',
    [{ scope: 'read list' }],
  ]);
});

test('a client secret with + or % reaches its issuer unchanged', async () => {
  const { issuer } = await signedIn({}, 'a+secret%with/signs=');
  expect(issuer.asked).toHaveLength(1);
});

test('a wrong client secret is a fault that waits, and is in no message', async () => {
  const { issuer, env, call } = await signedIn();
  issuer.valid.clear();
  env.PAWL_SECRET_CLIENT = 'a-wrong-client-secret';
  expect(await call('look')).toMatchObject({
    retry: 'transient',
    safeToRepeat: true,
    error: { message: expect.stringContaining('invalid_client: Not [secret], Basic [secret]') },
  });
  env.PAWL_SECRET_CLIENT = CLIENT_SECRET;
  expect(await call('look')).toEqual(FOUND);
});

test('the client secret goes to no other issuer than the one that is set, or was first used', async () => {
  const { issuer, desk, env, call } = await signedIn();
  const other = (desk.guard.issuer = await startIssuer());
  const pinned = connectTo({ url: desk.url, oauth: { ...OAUTH, issuer: issuer.url } }, env);
  for (const outcome of [await call('look'), await pinned.call('look')])
    expect(outcome.error.message).toContain('Authorization server mismatch');
  expect(other.requests.filter(({ method }) => method === 'POST')).toEqual([]);
});

test('HTTP_PROXY carries the requests, but not those to this machine', async () => {
  const desk = await scriptedServer();
  const proxy = await serve((response) => {
    const { method, headers, body } = proxy.requests.at(-1);
    httpRequest(desk.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('http_proxy', proxy.url);
  vi.stubEnv('no_proxy', 'other.test');
  expect([await connectTo({ url: desk.url }).call('look'), proxy.requests]).toEqual([FOUND, []]);
  const { call } = connectTo({ url: 'http://desk.test/mcp' });
  expect([await call('look'), proxy.requests[0].url]).toEqual([FOUND, 'http://desk.test/mcp']);

  proxy.close();
  await expect
    .poll(() => call('look'))
    .toMatchObject({ safeToRepeat: true, error: { message: expect.stringContaining('ECONNREFUSED') } });
});
