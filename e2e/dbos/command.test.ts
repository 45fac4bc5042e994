import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { awaitedTask, callThenAnswer, gated, project, readyUrl, spec } from '../cli/project.fixture.ts';
import { callSteps, connect, newDatabase, rows } from '../postgres.fixture.ts';

const payments = async (dir) => (await readFile(join(dir, 'paid.txt'), 'utf8')).trim().split('\n');

test('pawl run and pawl tasks meet in a database that neither found there', async () => {
  const PAWL_DBOS_URL = (await newDatabase()).replace('?', '_new?');
  const { dir, start, pawl, json } = await project({ payer: gated('payer') }, undefined, { PAWL_DBOS_URL });

  const run = start(['run', 'payer', '--prompt', 'Pay.', '--json']);
  const id = await awaitedTask(run);
  expect(JSON.stringify(await json('tasks', 'list'))).toContain(id);
  expect(await pawl('tasks', 'approve', id)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Nothing is running') });

  const { code, stdout, stderr } = await run.ended;
  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', output: { text: 'Done: {"paid":5}' } });
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
  expect(await payments(dir)).toHaveLength(1);
  await expect(readFile(join(dir, '.pawl'))).rejects.toThrow('ENOENT');
});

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

test('a process that is alive keeps its run, and another takes that over when it is killed', async () => {
  let asked = 0;
  const reply = () => (++asked === 1 ? new Promise(() => {}) : { text: 'Here.' });
  const { start, json } = await project({ slow: spec('slow') }, reply, { PAWL_DBOS_URL: await newDatabase() });
  const first = start(['run', 'slow', '--prompt', 'Go.', '--id', 'r1']);
  await expect.poll(() => asked).toBe(1);

  const url = await readyUrl(start(['serve', 'all']));
  expect((await json('doctor')).findings).toContainEqual({
    check: 'postgres',
    status: 'ok',
    message: 'Processes of the DBOS application "pawl": 2.',
  });
  expect(asked).toBe(1);
  await first.kill('SIGKILL');

  await expect.poll(async () => (await fetch(`${url}/v1/runs/r1`)).json()).toMatchObject({ output: { text: 'Here.' } });
  expect(asked).toBe(2);
});

test('a database that does not answer is named, and its password is not', async () => {
  const PAWL_DBOS_URL = `postgresql://me:hunter2@127.0.0.1:${await freePort()}/shop`;
  const { pawl } = await project({}, undefined, { PAWL_DBOS_URL });
  const { code, stderr } = await pawl('tasks', 'list');
  expect(stderr).toMatch(/Cannot use the database at PAWL_DBOS_URL.*ECONNREFUSED/);
  expect(stderr).not.toContain('hunter2');
  expect(code).toBe(1);
});
