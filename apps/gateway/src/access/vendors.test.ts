import { createHash, randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { expectProblem, serve } from '../gateway.fixture.ts';
import { APP, CLIENT_SECRET, FINANCE, startVendor, TENANT } from './vendors.fixture.ts';

const OTHER_TENANT = '44444444-4444-4444-8444-444444444444';

async function trusting(name, oidc = {}) {
  const issuer = await startVendor(name);
  const gateway = await issuer.gateway(typeof oidc === 'function' ? oidc(issuer) : oidc);
  return { issuer, gateway, me: async (claims) => gateway.as(await issuer.sign(claims)).get('/v1/me') };
}

const expectRefusal = (answer, why) => expectProblem(answer, 401, 'UNAUTHENTICATED', why);

/** Visits the issuer as the console does, and gives the request that redeems its code. */
async function codeRequest(gateway) {
  const { authorizationEndpoint, clientId, scope, parameters } = (await gateway.get('/v1/auth')).body.oidc;
  const [code_verifier, redirect_uri] = [randomUUID(), `${gateway.url}/`];
  const code_challenge = createHash('sha256').update(code_verifier).digest('base64url');
  const query = new URLSearchParams({
    client_id: clientId,
    scope,
    redirect_uri,
    code_challenge,
    ...parameters,
  });
  const { headers } = await fetch(`${authorizationEndpoint}?${query}`, { redirect: 'manual' });
  const code = new URL(headers.get('location')).searchParams.get('code');
  return { grant_type: 'authorization_code', code, code_verifier, redirect_uri };
}

const refresh = (gateway, { refresh_token }) =>
  gateway.as().post('/v1/auth/token', { grant_type: 'refresh_token', refresh_token });

test("Google's tokens count under both spellings of its issuer, and only for an allowed account", async () => {
  const allow = [{ hd: 'example.com' }, { email: ['billing@acme.iam.gserviceaccount.com'] }];
  const { issuer, gateway, me } = await trusting('google', { allow });
  const olga = { aud: 'id.apps.googleusercontent.com', email: 'olga@example.com', hd: 'example.com' };

  for (const iss of [issuer.origin, new URL(issuer.origin).host])
    expect((await me({ ...olga, iss })).body.groups).toEqual(['olga@example.com', 'finance']);
  expect((await me({ ...olga, hd: undefined, email: allow[1].email[0] })).status).toBe(200);
  // A private account can have an address at the domain, and has no `hd`.
  for (const hd of [undefined, 'other.example']) expectRefusal(await me({ ...olga, hd }), /auth.oidc.allow/);
  expectRefusal(await me({ ...olga, iss: 'other.example' }), /"iss"/);
  expectRefusal(await gateway.as('ya29.opaque').get('/v1/me'), /not known/);
});

test('an address that is not verified gives no group, also where it is not the name', async () => {
  const { me } = await trusting('google', { userClaim: 'sub' });
  const claims = { aud: 'id.apps.googleusercontent.com', email: 'olga@example.com', hd: 'example.com' };
  expectRefusal(await me({ ...claims, email_verified: 'false' }), /not verified/);
});

test("Auth0's issuer needs no closing slash, and a namespaced claim may hold a path", async () => {
  const { me } = await trusting('auth0', { rolesClaim: 'https://pawl.example/app.roles' });
  const { body } = await me({
    aud: 'https://pawl.example',
    'https://pawl.example/app': { roles: ['viewer'] },
  });
  expect(body.roles).toEqual(['approver', 'viewer']);
});

test("Keycloak's client roles and group paths are read, and a token without the audience says what it has", async () => {
  const { me } = await trusting('keycloak', ({ issuer }) => ({
    issuer: `${issuer}/`,
    rolesClaim: 'resource_access.pawl.example.roles',
    roleGroups: { admin: ['platform'], viewer: ['/sales/platform'] },
  }));
  const resource_access = { pawl: { roles: ['admin'] }, 'pawl.example': { roles: ['caller'] } };

  expect((await me({ aud: 'pawl', resource_access, groups: ['/finance', '/sales/platform'] })).body).toEqual({
    name: 'olga',
    groups: ['/finance', 'finance', '/sales/platform', 'sales/platform'],
    roles: ['caller', 'viewer'],
  });
  expectRefusal(
    await me({ aud: 'account', azp: 'pawl' }),
    /"aud" is "account", and the issuer must put pawl/,
  );
});

test('a discovery document that names another issuer is not trusted', async () => {
  const { me } = await trusting('keycloak', ({ origin }) => ({ issuer: `${origin}/realms/other` }));
  expectProblem(await me({ aud: 'pawl' }), 503, 'UNAVAILABLE', /names another issuer, .*realms\/acme/);
});

const v1 = (tid) => ({
  ver: '1.0',
  iss: `https://sts.windows.net/${tid}/`,
  aud: `api://${APP}`,
  tid,
  oid: 'olga',
});
const v2 = ({ origin }, tid) => ({ ver: '2.0', iss: `${origin}/${tid}/v2.0`, aud: APP, tid, oid: 'olga' });

test.each([TENANT, 'acme.onmicrosoft.com', 'organizations'])(
  "with the Entra tenant %s, tokens of both versions count, and no other tenant's",
  async (tenant) => {
    const allow = tenant === 'organizations' ? [{ tid: TENANT }] : undefined;
    const { issuer, me } = await trusting('entra', ({ origin }) => ({
      issuer: `${origin}/${tenant}/v2.0`,
      allow,
    }));

    for (const claimsIn of [v1, (tid) => v2(issuer, tid)]) {
      expect((await me(claimsIn(TENANT))).body.name).toBe('olga');
      expectRefusal(await me(claimsIn(OTHER_TENANT)), allow ? /auth.oidc.allow/ : /"iss"/);
      expectRefusal(await me({ ...claimsIn(OTHER_TENANT), tid: TENANT }), /"iss"/);
    }
  },
);

test("among all Entra tenants, one tenant's key signs for no other", async () => {
  const { issuer, me } = await trusting('entra', ({ origin }) => ({
    issuer: `${origin}/common/v2.0`,
    allow: [{ tid: [TENANT, OTHER_TENANT] }],
  }));
  issuer.keyOwner = `${issuer.origin}/${OTHER_TENANT}/v2.0`;
  expect((await me(v2(issuer, OTHER_TENANT))).status).toBe(200);
  expectRefusal(await me(v2(issuer, TENANT)), /another tenant's key/);
});

test('200 Entra groups are read, and a token that had no room for more is refused unless they are not needed', async () => {
  const { issuer, me } = await trusting('entra');
  const groups = [FINANCE, ...Array.from({ length: 199 }, () => randomUUID())];
  expect((await me({ ...v1(TENANT), groups })).body.groups).toEqual([...groups, 'finance']);

  const byRoles = await issuer.gateway({ groupsClaim: 'roles' });
  for (const overage of [{ _claim_names: { groups: 'src1' } }, { hasgroups: true }]) {
    const claims = { ...v1(TENANT), ...overage, roles: ['finance'] };
    expectRefusal(await me(claims), /left the claim groups out.*200 groups/);
    expect((await byRoles.as(await issuer.sign(claims)).get('/v1/me')).body.groups).toEqual(['finance']);
  }
});

test('one replica redeems a code with the secret, and any other rotates the refresh token', async () => {
  const issuer = await startVendor('keycloak', { needsSecret: true });
  const [first, second] = [
    await issuer.gateway({ secretRef: 'OIDC' }),
    await issuer.gateway({ secretRef: 'OIDC' }),
  ];

  const signedIn = await first.as().post('/v1/auth/token', await codeRequest(first));
  expect(signedIn.headers.get('cache-control')).toBe('no-store');
  const once = (await refresh(second, signedIn.body)).body;
  const twice = (await refresh(first, once)).body;
  expect((await second.as(twice.access_token).get('/v1/me')).body.name).toBe('olga');
  expectRefusal(await refresh(second, once), /The issuer refused: It is not valid/);
});

test("an outage or a wrong secret is not the user's fault, and no answer shows the secret", async () => {
  const { issuer, gateway } = await trusting('google');
  const { body: tokens } = await gateway.as().post('/v1/auth/token', await codeRequest(gateway));
  expect(JSON.stringify([tokens, (await gateway.get('/v1/auth')).body])).not.toContain(CLIENT_SECRET);

  const misconfigured = await issuer.gateway({}, {}, 'an-old-secret');
  expectProblem(await refresh(misconfigured, tokens), 503, 'UNAVAILABLE', /401, \[redacted\] is wrong/);
  issuer.isDown = true;
  expectProblem(await refresh(gateway, tokens), 503, 'UNAVAILABLE', /answered 503/);
});

test('the secret is added only to a small request with a code and its verifier, or with a refresh token', async () => {
  const { gateway } = await trusting('google');
  const post = (body) => gateway.as().post('/v1/auth/token', body);

  expectProblem(await post({ grant_type: 'client_credentials' }), 400, 'INVALID_INPUT', /grant_type/);
  const request = await codeRequest(gateway);
  expectProblem(await post({ ...request, code_verifier: undefined }), 400, 'INVALID_INPUT', /code_verifier/);
  expectProblem(await post({ ...request, scope: 'more' }), 400, 'INVALID_INPUT', /scope/);
  expectProblem(await refresh(gateway, { refresh_token: 'x'.repeat(40_000) }), 413, 'BODY_TOO_LARGE');
});

test('the gateway does not start without its client secret', async () => {
  const settings = 'auth: { oidc: { issuer: "http://127.0.0.1:1", audience: pawl, secretRef: OIDC } }';
  await expect(serve({ settings })).rejects.toThrow(/auth.oidc: The secret OIDC is missing/);
});
