import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callThenAnswer, project, spec } from '../cli/project.fixture.ts';
import { callSteps, connect, newDatabase, rows } from '../postgres.fixture.ts';

const payments = async (dir) => (await readFile(join(dir, 'paid.txt'), 'utf8')).trim().split('\n');

test('after a SIGKILL between a tool result and the next model call, no call is made again', async () => {
  const url = await newDatabase();
  const agents = { payer: spec('payer', 'allowedToolNamespaces: [till]') };
  const { dir, start, write, pawl, provider } = await project(agents, callThenAnswer, { PAWL_DBOS_URL: url });
  await write({
    'till.mjs': `import { appendFileSync, existsSync } from 'node:fs';
      import { setTimeout } from 'node:timers/promises';
      export default { namespace: 'till', operations: { pay: { description: 'Pays.', input: { type: 'object' }, async run() {
        appendFileSync('paid.txt', 'paid\\n');
        while (!existsSync('go')) await setTimeout(10);
        return 'receipt of ' + process.pid;
      } } } };`,
  });
  const first = start(['run', 'payer', '--prompt', 'Pay.', '--id', 'r1']);
  await expect.poll(() => payments(dir)).toHaveLength(1);

  // While the journal is locked, DBOS can record the tool's step, and the run cannot go on from it.
  const lock = await connect(url);
  onTestFinished(() => lock.end());
  await lock.query('BEGIN; LOCK pawl.entries IN EXCLUSIVE MODE');
  await write({ go: '' });
  const blocked = "FROM pg_locks WHERE NOT granted AND relation = 'pawl.entries'::regclass";
  await expect.poll(() => rows(url, `SELECT pid ${blocked}`)).toHaveLength(1);
  await first.kill('SIGKILL');
  await rows(url, `SELECT pg_terminate_backend(pid, 10000) ${blocked}`);
  await lock.query('ROLLBACK');
  expect((await callSteps(url, 'r1')).map(({ name }) => name)).toEqual(['model.openai', 'tool.till']);
  expect(provider.requests).toHaveLength(1);

  const { code, stdout } = await pawl('runs', 'watch', 'r1');
  expect([code, stdout]).toEqual([0, `Done: receipt of ${first.child.pid}\n`]);
  expect(provider.requests).toHaveLength(2);
  expect(await payments(dir)).toHaveLength(1);
});
