import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { serve } from '../gateway.fixture.ts';

export const CLIENT_SECRET = 'GOCSPX-only-the-gateway-knows-this';
export const TENANT = '11111111-1111-4111-8111-111111111111';
export const APP = '22222222-2222-4222-8222-222222222222';
export const FINANCE = '33333333-3333-4333-8333-333333333333';

const asks = ({ scope }, name) => scope.split(' ').includes(name);
const keyPair = generateKeyPair('RS256');

/**
 * Each vendor as its documentation describes it. `settings` follow docs/access.md, and `accessClaims` gives
 * nothing where the access token is opaque.
 */
const VENDORS = {
  google: (origin) => ({
    issuer: origin,
    settings: {
      ...{ audience: 'id.apps.googleusercontent.com', secretRef: 'OIDC', allow: [{ hd: 'example.com' }] },
      ...{ userClaim: 'email', groupsClaim: 'email', groups: { finance: ['olga@example.com'] } },
    },
    needsSecret: true,
    refuses: (query) => asks(query, 'offline_access') || query.prompt?.includes('login'),
    refreshes: (query) => query.access_type === 'offline' && query.prompt?.includes('consent'),
    idClaims: (query) => ({
      ...{ iss: new URL(origin).host, hd: 'example.com' },
      ...(asks(query, 'email') && { email: 'olga@example.com', email_verified: true }),
    }),
    accessClaims: () => undefined,
  }),
  auth0: (origin) => ({
    issuer: `${origin}/`,
    settings: {
      ...{ issuer: origin, audience: 'https://pawl.example', clientId: 'console' },
      groupsClaim: 'https://pawl.example/groups',
    },
    rotates: true,
    refusalStatus: 403,
    refreshes: (query) => asks(query, 'offline_access'),
    accessClaims: ({ audience }) =>
      audience && { aud: [audience, `${origin}/userinfo`], 'https://pawl.example/groups': ['finance'] },
  }),
  keycloak: (origin) => ({
    issuer: `${origin}/realms/acme`,
    settings: {
      ...{ audience: 'pawl', clientId: 'pawl-console' },
      ...{ rolesClaim: 'resource_access.pawl.roles', defaultRoles: [] },
    },
    rotates: true,
    refreshes: () => true,
    accessClaims: () => ({
      ...{ aud: ['pawl', 'account'], groups: ['/finance'] },
      resource_access: { pawl: { roles: ['approver'] }, account: { roles: ['admin'] } },
    }),
  }),
  entra: (origin) => ({
    issuer: `${origin}/${TENANT}/v2.0`,
    settings: { audience: `api://${APP}`, clientId: APP, userClaim: 'oid', groups: { finance: [FINANCE] } },
    rotates: true,
    needsBrowser: true,
    /** A tenant is named by its id or its domain, or is `common`. Only v2.0 has `organizations`. */
    issuerAt(path) {
      const [, name, v2] = /^\/([^/]+)(\/v2\.0)?$/.exec(path);
      const tenant = ['common', 'organizations'].includes(name) ? '{tenantid}' : TENANT;
      if (v2) return `${origin}/${tenant}/v2.0`;
      return name === 'organizations' ? undefined : `https://sts.windows.net/${tenant}/`;
    },
    refreshes: (query) => asks(query, 'offline_access'),
    accessClaims: (query) => ({
      ...{
        ver: '1.0',
        iss: `https://sts.windows.net/${TENANT}/`,
        tid: TENANT,
        oid: 'olga',
        groups: [FINANCE],
      },
      aud: asks(query, `${APP}/.default`) ? `api://${APP}` : '00000003-0000-0000-c000-000000000000',
    }),
  }),
};

/**
 * A local issuer that behaves as this vendor's, until the test ends. Olga, of finance, is signed in there already.
 * A test may change `seconds`, `claims`, `keyOwner` and `isDown`, and reads `refreshes` and `reuses`.
 */
export async function startVendor(name, overrides = {}) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const vendor = { ...VENDORS[name](origin), ...overrides };
  const { privateKey, publicKey } = await keyPair;
  const [codes, refreshTokens] = [new Map(), new Map()];

  const local = {
    ...{ origin, issuer: vendor.issuer, seconds: 300, claims: {}, keyOwner: undefined, isDown: false },
    ...{ refreshes: 0, reuses: 0 },
    endSessions: () => refreshTokens.clear(),
    sign(claims) {
      const iat = Math.floor(Date.now() / 1000);
      const usual = { iss: vendor.issuer, sub: 'olga', jti: randomUUID(), iat, exp: iat + local.seconds };
      return new SignJWT({ ...usual, ...claims, ...local.claims })
        .setProtectedHeader({ alg: 'RS256', kid: 'k1' })
        .sign(privateKey);
    },
    /** A gateway that trusts this issuer. Being on loopback, it must be told the vendor. */
    gateway: (oidc = {}, more = {}, secret = CLIENT_SECRET) =>
      serve({
        env: { PAWL_SECRET_OIDC: secret, PAWL_SECRET_ROOT: 'root' },
        token: 'root',
        settings: stringify({
          ...more,
          auth: {
            tokens: [{ secretRef: 'ROOT', user: 'root', roles: ['admin'] }],
            oidc: { vendor: name, issuer: vendor.issuer, ...vendor.settings, ...oidc },
          },
        }),
      }),
  };

  function authorize(query) {
    const code = randomUUID();
    codes.set(code, query);
    const answer = vendor.refuses?.(query) ? { error: 'invalid_request' } : { code };
    return `${query.redirect_uri}?${new URLSearchParams({ ...answer, state: query.state })}`;
  }

  async function tokensFor(query, { nonce = undefined, withRefreshToken }) {
    const accessClaims = vendor.accessClaims(query);
    const refreshToken = withRefreshToken ? randomUUID() : undefined;
    if (refreshToken) refreshTokens.set(refreshToken, { query, isSpent: false });
    return {
      ...{ token_type: 'Bearer', expires_in: local.seconds, refresh_token: refreshToken },
      access_token: accessClaims ? await local.sign(accessClaims) : `opaque.${randomUUID()}`,
      id_token: await local.sign({ aud: query.client_id, nonce, ...vendor.idClaims?.(query) }),
    };
  }

  async function token(form, headers) {
    const refusal = [
      vendor.refusalStatus ?? 400,
      { error: 'invalid_grant', error_description: 'It is not valid.' },
    ];
    if (local.isDown) return [503, {}];
    if (vendor.needsSecret && form.client_secret !== CLIENT_SECRET)
      return [401, { error: 'invalid_client', error_description: `${form.client_secret} is wrong.` }];
    if (vendor.needsBrowser && !headers.origin) return [400, { error: 'invalid_request' }];
    if (form.grant_type === 'authorization_code') {
      const query = codes.get(form.code);
      codes.delete(form.code);
      const challenge = createHash('sha256').update(form.code_verifier).digest('base64url');
      if (query?.code_challenge !== challenge || query.redirect_uri !== form.redirect_uri) return refusal;
      return [200, await tokensFor(query, { nonce: query.nonce, withRefreshToken: vendor.refreshes(query) })];
    }
    const grant = refreshTokens.get(form.refresh_token);
    if (grant?.isSpent) {
      local.reuses++;
      local.endSessions();
    }
    if (!grant || grant.isSpent) return refusal;
    grant.isSpent = vendor.rotates;
    local.refreshes++;
    return [200, await tokensFor(grant.query, { withRefreshToken: vendor.rotates })];
  }

  async function answer(request, path) {
    if (path === '/token')
      return token(Object.fromEntries(new URLSearchParams(await text(request))), request.headers);
    if (path === '/keys')
      return [200, { keys: [{ ...(await exportJWK(publicKey)), kid: 'k1', issuer: local.keyOwner }] }];
    const authority = path.replace('/.well-known/openid-configuration', '');
    const issuer = vendor.issuerAt ? vendor.issuerAt(authority) : vendor.issuer;
    const document = {
      ...{ issuer, jwks_uri: `${origin}/keys` },
      ...{ authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` },
      token_endpoint_auth_methods_supported: ['client_secret_post', 'client_secret_basic'],
    };
    return issuer ? [200, document] : [400, {}];
  }

  server.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (pathname === '/authorize')
      return response.writeHead(302, { location: authorize(Object.fromEntries(searchParams)) }).end();
    const [status, body] = await answer(request, pathname);
    response
      .writeHead(status, { 'content-type': 'application/json', 'access-control-allow-origin': '*' })
      .end(JSON.stringify(body));
  });
  return local;
}
