import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from './settings.ts';

async function read(yaml: string) {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-keys-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'pawl.yaml'), yaml);
  return readSettings(join(folder, 'pawl.yaml'));
}

test('a tenant key and search keys are plain names', async () => {
  expect(await read('tenantKey: org_id\nsearchKeys: [customer, order-2]')).toMatchObject({
    tenantKey: 'org_id',
    searchKeys: ['customer', 'order-2'],
  });
});

test.each([
  ['tenantKey: org.id', /tenantKey.* must name a member at the top/],
  ['searchKeys: [__proto__]', /searchKeys.* must name a member at the top/],
  ['searchKeys: [a, a]', /searchKeys.* names one key twice/],
  ['searchKeys: [a, b, c, d, e, f, g, h, i]', /searchKeys.* at most 8 keys/],
])('%s is refused', async (yaml, reason) => {
  await expect(read(yaml)).rejects.toThrow(reason);
});
