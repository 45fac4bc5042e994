import { startOidc } from '@pawl/servers';
import { UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { echo, expectProblem, serve } from '../gateway.fixture.ts';

const accounts = {
  billing: { roles: ['caller', 'owner'] },
  owner: { roles: ['admin'] },
  clerk: { groups: ['finance', 'platform'] },
  nested: { email: 'a@example.com', realm: { roles: 'viewer' }, 'https://example.com/teams': 'legal' },
  unverified: { email: 'a@example.com', email_verified: false },
};
let provider;
beforeAll(async () => (provider = await startOidc({ accounts })));
afterAll(() => provider.stop());

const trusting = (more = {}, { issuer } = provider) =>
  serve({ settings: stringify({ auth: { oidc: { issuer, audience: 'pawl', ...more } } }) });

test("a service's JWT starts a run in its name", async () => {
  const billing = (await trusting({ rolesClaim: 'roles' })).as(await provider.token('billing'));
  expect((await billing.post('/v1/runs?wait=30', echo())).body).toMatchObject({
    status: 'completed',
    startedBy: 'billing',
  });
});

test.each([
  ['owner', {}, { roles: ['approver'] }],
  ['owner', { roleGroups: { admin: ['platform'] } }, { roles: ['approver'] }],
  ['billing', { rolesClaim: 'roles' }, { name: 'billing', groups: [], roles: ['caller', 'approver'] }],
  ['clerk', {}, { name: 'clerk', groups: ['finance', 'platform'], roles: ['approver'] }],
  [
    'clerk',
    { defaultRoles: [], roleGroups: { admin: ['platform'], viewer: ['other'] } },
    { roles: ['admin'] },
  ],
  [
    'nested',
    { userClaim: 'email', rolesClaim: 'realm.roles', groupsClaim: 'https://example.com/teams' },
    { name: 'a@example.com', groups: ['legal'], roles: ['approver', 'viewer'] },
  ],
])('the claims of %s, read with %j, make a user', async (account, settings, user) => {
  const { as } = await trusting(settings);
  expect((await as(await provider.token(account)).get('/v1/me')).body).toMatchObject(user);
});

test('a token is refused unless this issuer signed it, for this audience, and it is still good', async () => {
  const { as } = await trusting();
  const other = await startOidc({ accounts });
  onTestFinished(() => other.stop());
  const refusal = async (token, why) =>
    expectProblem(await as(token).get('/v1/me'), 401, 'UNAUTHENTICATED', why);

  await refusal(await provider.token('clerk', { audience: 'other' }), /"aud"/);
  await refusal(await other.token('clerk'), /not valid/);
  const [[header, , signature], [, payload]] = await Promise.all(
    ['clerk', 'billing'].map(async (account) => (await provider.token(account)).split('.')),
  );
  await refusal([header, payload, signature].join('.'), /signature/);
  const claims = { sub: 'clerk', iss: provider.issuer, aud: 'pawl' };
  await refusal(new UnsecuredJWT(claims).setExpirationTime('1h').encode(), /not valid/);
  await refusal('a.b.c', /not valid/);
  await refusal('opaque', /not known/);

  const short = await provider.token('clerk', { seconds: 60 });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 70_000 });
  onTestFinished(() => vi.useRealTimers());
  await refusal(short, /expired/);
});

test('a token that names no user, or an address that is not verified, is refused', async () => {
  const { as } = await trusting({ userClaim: 'email' });
  expectProblem(
    await as(await provider.token('clerk')).get('/v1/me'),
    401,
    'UNAUTHENTICATED',
    /no claim email/,
  );
  expectProblem(
    await as(await provider.token('unverified')).get('/v1/me'),
    401,
    'UNAUTHENTICATED',
    /not verified/,
  );
});

test('while the issuer is away the gateway runs, and says whom it cannot reach', async () => {
  const away = await startOidc({ accounts });
  const token = await away.token('clerk');
  await away.stop();
  const { as } = await trusting({}, away);
  expectProblem(await as(token).get('/v1/me'), 503, 'UNAVAILABLE', /OIDC issuer http:\/\/127.*ECONNREFUSED/);
});

test('the console learns where to sign in, and which token to send', async () => {
  const { issuer } = provider;
  expect((await (await trusting()).get('/v1/auth')).body).toEqual({
    required: true,
    tokens: false,
    oidc: {
      issuer,
      authorizationEndpoint: `${issuer}/auth`,
      tokenEndpoint: `${issuer}/token`,
      clientId: 'pawl',
      scope: 'openid profile',
      parameters: {},
      confidential: false,
      bearer: 'id_token',
    },
  });
  expect((await (await trusting({ clientId: 'console' })).get('/v1/auth')).body.oidc.bearer).toBe(
    'access_token',
  );
});
