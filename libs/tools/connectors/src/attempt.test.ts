import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '@pawl/kernel';
import { afterEach, expect, test, vi } from 'vitest';
import { callContext, folderOf } from './call.fixture.ts';
import { ToolError } from './define.ts';
import { createToolbox } from './toolbox.ts';

const SECRET = 'k3y/with+signs and=spaces';

afterEach(() => vi.unstubAllEnvs());

function callerOf(run) {
  const toolbox = createToolbox([{ namespace: 'crm', operations: { find: { description: 'Finds.', run } } }]);
  return () => toolbox.call('crm:find', {}, callContext());
}

const failingWith = (error) => callerOf(() => Promise.reject(error));

test('a BigInt in a result arrives as its digits', async () => {
  const { value } = await callerOf(() => ({ ids: [9007199254740993n, -1n] }))();
  expect(value).toEqual({ ids: ['9007199254740993', '-1'] });
});

test.each(['PAWL_SECRET_CRM', 'OPENAI_API_KEY', 'PAWL_TOKEN'])('an error does not quote %s', async (name) => {
  vi.stubEnv(name, SECRET);
  const spellings = [SECRET, encodeURIComponent(SECRET), new URLSearchParams({ key: SECRET }), btoa(SECRET)];
  for (const error of [new Error(spellings.join(' ')), new ToolError('DENIED', spellings.join(' '))])
    expect((await failingWith(error)()).error.message).toBe('[secret] [secret] key=[secret] [secret]');
});

test('an error that is cut in the middle of a secret keeps no part of it', async () => {
  vi.stubEnv('PAWL_SECRET_CRM', SECRET);
  const { error } = await failingWith(new Error(SECRET.repeat(LIMITS.errorChars)))();
  expect(error.message).not.toContain('k3y');
});

test("a database URL's password is hidden there, and stays an ordinary word elsewhere", async () => {
  vi.stubEnv('PAWL_DBOS_URL', 'postgres://app:postgres@db/app');
  const { error } = await failingWith(new Error(`postgres refused ${process.env.PAWL_DBOS_URL}`))();
  expect(error.message).toBe('postgres refused postgres://[secret]db/app');
});

test('a result holds neither the present nor the former content of a secret file', async () => {
  const folder = folderOf({ CRM: `${SECRET}\n` });
  vi.stubEnv('PAWL_SECRETS_DIR', folder);
  const call = callerOf(() => ({ next: `/page/2?key=${SECRET}`, 'the-next-key': 1 }));
  writeFileSync(join(folder, 'CRM'), 'the-next-key');
  expect((await call()).value).toEqual({ next: '/page/2?key=[secret]', '[secret]': 1 });
});
