import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { createSecrets } from './index.ts';

let folder;
const read = (ref, env = {}) => createSecrets({ PAWL_SECRETS_DIR: folder, ...env }).read(ref);
const refusal = (words) => ({ code: 'SECRET_ERROR', message: expect.stringContaining(words) });

beforeEach(async () => {
  const root = await mkdtemp(join(tmpdir(), 'pawl-secrets-'));
  folder = join(root, 'secrets');
  await mkdir(folder);
  await writeFile(join(root, 'outside'), 'private');
  return () => rm(root, { recursive: true });
});

test('the variable comes before the file, unless it is blank', async () => {
  await writeFile(join(folder, 'CRM'), 'from-file');
  expect(await read('CRM', { PAWL_SECRET_CRM: 'from-variable' })).toBe('from-variable');
  expect(await read('CRM', { PAWL_SECRET_CRM: '' })).toBe('from-file');
});

test.each(['key\n', '\uFEFFkey\r\n', ' key '])('the file %j holds the secret "key"', async (content) => {
  await writeFile(join(folder, 'crm-key.txt'), content);
  expect(await read('crm-key.txt')).toBe('key');
});

test('a rotated file counts from the next read', async () => {
  const secrets = createSecrets({ PAWL_SECRETS_DIR: folder });
  for (const value of ['old', 'new']) {
    await writeFile(join(folder, 'CRM'), value);
    expect(await secrets.read('CRM')).toBe(value);
  }
});

test('no other variable is read, and the error says where to put the secret', async () => {
  await expect(read('CRM', { CRM: 'private' })).rejects.toMatchObject(refusal('PAWL_SECRET_CRM'));
  await expect(createSecrets({}).read('CRM')).rejects.toMatchObject(refusal('PAWL_SECRETS_DIR'));
});

test('an empty file and a folder are no secrets', async () => {
  await writeFile(join(folder, 'EMPTY'), '\n');
  await mkdir(join(folder, 'FOLDER'));
  await expect(read('EMPTY')).rejects.toMatchObject(refusal('missing or empty'));
  await expect(read('FOLDER')).rejects.toMatchObject(refusal('EISDIR'));
});

test.each(['../outside', '..\\outside', 'a/../../outside', '..', '', 'a\0'])(
  'the ref %j is refused',
  async (ref) => {
    await expect(read(ref)).rejects.toMatchObject(refusal('not its value or a path'));
  },
);
