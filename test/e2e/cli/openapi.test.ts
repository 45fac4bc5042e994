import { expect, test } from 'vitest';
import { folder } from './project.fixture.ts';

const FILES = {
  'pawl.yaml': 'openapi: { crm: { document: crm.yaml, baseURL: "http://127.0.0.1:1", secretRef: CRM } }',
  'crm.yaml': 'openapi: 3.1.0\npaths: { /notes: { get: { operationId: list }, trace: {} } }',
};
const NOTICE = 'trace_notes (TRACE /notes) is left out.';

test('validate, publish --tools and doctor read a document, and say what it leaves out', async () => {
  const { write, pawl } = await folder();
  await write(FILES);

  const validated = await pawl('validate');
  expect(validated.stdout).toContain('API crm is valid. Tools: 1');
  expect(validated.stderr).toContain(NOTICE);

  const published = await pawl('publish', '--tools');
  expect(published.stdout).toContain('registered crm:list');
  expect(published.stderr).toContain(NOTICE);

  const { stdout } = await pawl('doctor');
  expect(stdout).toContain(NOTICE);
  expect(stdout).toContain('openapi.crm.secretRef');
});
