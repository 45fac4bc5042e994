import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { startVendor } from '../access/vendors.fixture.ts';
import { expectProblem, serve } from '../gateway.fixture.ts';

const METADATA = '/.well-known/oauth-protected-resource';

const ping = (user, headers = {}) =>
  user.send('/mcp', {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
  });

test('the official client follows a refusal to the issuer, as that spells its name', async () => {
  const auth0 = await startVendor('auth0');
  const { url, as } = await auth0.gateway();

  const { resourceMetadataUrl } = extractWWWAuthenticateParams(await ping(as()));
  expect(resourceMetadataUrl.href).toBe(`${url}${METADATA}/mcp`);
  expect(await discoverOAuthProtectedResourceMetadata(`${url}/mcp`, { resourceMetadataUrl })).toEqual({
    resource: `${url}/mcp`,
    resource_name: 'Pawl',
    authorization_servers: [`${auth0.origin}/`],
    scopes_supported: ['openid', 'profile'],
    bearer_methods_supported: ['header'],
  });
  expect((await as().get(METADATA)).body.resource).toBe(url);
});

test("with publicURL, the metadata names it, and a token for the MCP server's URL opens that route alone", async () => {
  const auth0 = await startVendor('auth0');
  const { as } = await auth0.gateway({ defaultRoles: ['caller'] }, { publicURL: 'https://pawl.example/' });

  expect((await ping(as('expired'))).headers.get('www-authenticate')).toBe(
    `Bearer resource_metadata="https://pawl.example${METADATA}/mcp"`,
  );
  const { resource } = (await as().get(`${METADATA}/mcp`)).body;
  expect(resource).toBe('https://pawl.example/mcp');
  const client = as(await auth0.sign({ aud: resource }));
  expect((await ping(client)).status).toBe(200);
  expectProblem(await client.get('/v1/me'), 401, 'UNAUTHENTICATED', /"aud"/);
});

test("without publicURL, a request's headers choose no audience, and stay inside the challenge's quotes", async () => {
  const auth0 = await startVendor('auth0');
  const { as } = await auth0.gateway({ defaultRoles: ['caller'] });

  const client = as(await auth0.sign({ aud: 'http://other.example/mcp' }));
  expect((await ping(client, { 'x-forwarded-host': 'other.example' })).status).toBe(401);
  expect((await ping(as(), { 'x-forwarded-host': 'a"b' })).headers.get('www-authenticate')).toBe(
    `Bearer resource_metadata="http://a%22b${METADATA}/mcp"`,
  );
});

test('without an issuer there is no metadata, and no pointer to any', async () => {
  const settings = 'auth: { tokens: [{ secretRef: A, user: a }] }';
  const { as } = await serve({ settings, env: { PAWL_SECRET_A: 'a' } });
  expectProblem(await as().get(`${METADATA}/mcp`), 404, 'ROUTE_NOT_FOUND');
  expect((await ping(as())).headers.get('www-authenticate')).toBe('Bearer');
});
