import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from './config.ts';
import { folderWith } from './folder.fixture.ts';

test('a document is found from the folder of the configuration', async () => {
  const folder = await folderWith({
    'pawl.yaml': 'openapi: { crm: { document: ./crm.yaml, secretRef: CRM } }',
  });
  expect((await loadConfig({}, folder)).openapi).toEqual({
    crm: { document: join(folder, 'crm.yaml'), secretRef: 'CRM' },
  });
});

test('headers and a client id are text as they were typed', async () => {
  const settings = 'headers: { x-version: 1.10 }, oauth: { clientId: 007, secretRef: B }';
  const folder = await folderWith({ 'pawl.yaml': `openapi: { crm: { document: a, ${settings} } }` });
  expect((await loadConfig({}, folder)).openapi.crm).toMatchObject({
    headers: { 'x-version': '1.10' },
    oauth: { clientId: '007' },
  });
});

test.each([
  ['crm: { document: "https://crm.example/api.json" }', 'Pawl fetches no document'],
  ['crm.v2: { document: a }', 'not usable as a tool namespace'],
  ['crm: { document: a, baseUrl: "https://crm.example" }', 'baseURL'],
  ['crm: { document: a, baseURL: "https://a:b@crm.example" }', 'without a user or a password'],
  ['crm: { document: a, baseURL: "https://crm.example/${STAGE}" }', 'names a variable'],
  ['crm: { document: a, secretRef: A, oauth: { clientId: a, secretRef: B } }', 'put it under security'],
  ['crm: { document: a, headers: { Host: a } }', 'describes the connection'],
  ['crm: { document: a, headers: { Idempotency-Key: a } }', 'Pawl sets itself'],
  ['crm: { document: a, headers: { a: "b\\nc" } }', 'one line'],
  ['crm: { document: a, headers: { a: "${KEY}" } }', 'secretRef'],
])('%s is refused', async (settings, message) => {
  const folder = await folderWith({ 'pawl.yaml': `openapi:\n  ${settings}` });
  await expect(loadConfig({}, folder)).rejects.toThrow(message);
});
