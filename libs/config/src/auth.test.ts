import { expect, test } from 'vitest';
import { folderWith } from './folder.fixture.ts';
import { loadConfig } from './index.ts';

const load = async (auth) => loadConfig({}, await folderWith({ 'pawl.yaml': `auth: ${auth}` }));
const token = (fields) => `{ tokens: [{ secretRef: A, user: a, ${fields} }] }`;

test.each([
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
