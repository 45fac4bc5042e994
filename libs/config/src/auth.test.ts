import { expect, test } from 'vitest';
import { folderWith } from './folder.fixture.ts';
import { loadConfig } from './index.ts';

const load = async (auth) => loadConfig({}, await folderWith({ 'pawl.yaml': `auth: ${auth}` }));
const token = (fields) => `{ tokens: [{ secretRef: A, user: a, ${fields} }] }`;
const oidc = (issuer, fields = '') => `{ oidc: { issuer: "${issuer}", audience: a, ${fields} } }`;
const [GOOGLE, ENTRA] = ['https://accounts.google.com', 'https://login.microsoftonline.com'];

test.each([
  [oidc('no url'), /issuer must be an https URL/],
  [oidc(GOOGLE), /would let every Google account sign in/],
  [oidc(GOOGLE, 'allow: null'), /allow would let nobody in/],
  [oidc(GOOGLE, 'allow: [{}]'), /would let everyone in/],
  [oidc(GOOGLE, 'allow: [{ hd: null }]'), /hd must be a value/],
  [oidc(`${ENTRA}/common/v2.0`), /would let every Entra tenant sign in/],
  [oidc(`${ENTRA}/consumers/v2.0`), /would let every Entra tenant sign in/],
  [oidc(`${ENTRA}/organizations/v2.0`, 'allow: [{ tid: t }, { roles: admin }]'), /each rule of allow a tid/],
  [token('definitions: [support@2]'), /definitions.*without a version/],
  [token('context: {}'), /context.*would confine nobody/],
  [token('context: null'), /context.*would confine nobody/],
  [token('context: { tenant: null }'), /tenant.*must have a value/],
  ['{ oidc: { issuer: "https://id.example", audience: a, contextClaims: null } }', /would confine nobody/],
])('%s is refused', async (auth, cause) => {
  await expect(load(auth)).rejects.toThrow(cause);
});

test('a token whose definitions are left blank may start none', async () => {
  expect((await load(token('definitions: null'))).auth.tokens[0].definitions).toEqual([]);
});

test.each([
  [GOOGLE, 'google'],
  [`${ENTRA}/acme.onmicrosoft.com/v2.0`, 'entra'],
  ['https://acme.eu.auth0.com', 'auth0'],
  ['https://id.example/realms/acme', 'keycloak'],
  ['https://accounts.google.com.example', undefined],
])('the vendor of %s is %s', async (issuer, vendor) => {
  expect((await load(oidc(issuer, 'allow: [{ sub: a }]'))).auth.oidc.vendor).toBe(vendor);
});
