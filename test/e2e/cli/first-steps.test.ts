import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awaitedTask, folder, model } from './project.fixture.ts';

test("the demo runs to its answer whatever the user's settings are, and leaves nothing behind", async () => {
  const { dir, start, write } = await folder({
    PAWL_NATS_URL: 'broken',
    PAWL_URL: 'broken',
    PAWL_TOKEN: 'a b',
  });
  await write({ 'pawl.yaml': 'broken: [' });
  await mkdir(join(dir, 'tmp'));

  const { code, stdout, stderr } = await start(['demo'], { TMPDIR: join(dir, 'tmp') }).ended;

  expect(stderr).toMatch(/→ kb:search.*needs approval.*approved by.*→ orders:refund/s);
  expect(stdout).toContain('The model and the approver are scripted');
  expect(stdout).toContain('(damaged-goods.md), I have refunded 42 euros, as refund R-1.');
  expect(code).toBe(0);
  expect((await readdir(dir, { recursive: true })).sort()).toEqual(['pawl.yaml', 'tmp']);
});

test("what init writes runs on Anthropic's wire format with nothing installed", async () => {
  const provider = await model(({ messages }) =>
    messages.length === 1
      ? { calls: [{ name: 'orders__refund', args: { orderId: 'A-1077', amount: 6, reason: 'Late.' } }] }
      : { text: messages.at(-1).results[0].content },
  );
  const { dir, pawl, start, write } = await folder({ PAWL_SECRET_KEY: 'sk-test' });
  expect((await pawl('init')).code).toBe(0);
  const settings = await readFile(join(dir, 'pawl.yaml'), 'utf8');
  await write({ 'pawl.yaml': `${settings}  baseURL: ${provider.baseURL('anthropic')}\n  secretRef: KEY\n` });

  const run = start(['run', 'refund', '--prompt', 'A-1077 was late.']);
  await pawl('tasks', 'approve', await awaitedTask(run));

  const { code, stdout } = await run.ended;
  expect(JSON.parse(stdout)).toEqual({ refundId: 'R-1', orderId: 'A-1077', amount: 6 });
  expect(code).toBe(0);
  expect(provider.requests[0].format).toBe('anthropic');
});

test('init writes nothing when one of its files exists', async () => {
  const { dir, pawl, write } = await folder();
  await write({ 'mine/tools.mjs': 'mine' });

  expect(await pawl('init', 'mine')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('mine/tools.mjs'),
  });
  expect(await readdir(join(dir, 'mine'))).toEqual(['tools.mjs']);
});

test('help exits with 0, and an unknown command or service with 2', async () => {
  const { pawl } = await folder();
  const results = await Promise.all([pawl('--help'), pawl('serv'), pawl('serve', 'oven')]);
  expect(results.map(({ code }) => code)).toEqual([0, 2, 2]);
});
