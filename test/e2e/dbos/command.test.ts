import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from '@pawl/servers';
import { expect, test } from 'vitest';
import { awaitedTask, gated, project, readyUrl, spec } from '../cli/project.fixture.ts';
import { newDatabase, rows } from '../postgres.fixture.ts';

test('pawl run and pawl tasks meet in a database that neither found there', async () => {
  const PAWL_DBOS_URL = (await newDatabase()).replace('?', '_new?');
  const { dir, start, pawl, json } = await project({ payer: gated('payer') }, undefined, { PAWL_DBOS_URL });

  const run = start(['run', 'payer', '--prompt', 'Pay.', '--json']);
  const id = await awaitedTask(run);
  expect(JSON.stringify(await json('tasks', 'list'))).toContain(id);
  expect(await pawl('tasks', 'approve', id)).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining('Nothing is running'),
  });

  const { code, stdout, stderr } = await run.ended;
  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', output: { text: 'Done: {"paid":5}' } });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^payer@1.*turn 1.*turn 2/s)]);
  expect(await readFile(join(dir, 'paid.txt'), 'utf8')).toMatch(/^.+\n$/);
  await expect(readFile(join(dir, '.pawl'))).rejects.toThrow('ENOENT');
});

test('a process that is alive keeps its run, and another takes that over when it is killed', async () => {
  let asked = 0;
  const reply = () => (++asked === 1 ? new Promise(() => {}) : { text: 'Here.' });
  const { start, json } = await project({ slow: spec('slow') }, reply, {
    PAWL_DBOS_URL: await newDatabase(),
  });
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

  await expect
    .poll(async () => (await fetch(`${url}/v1/runs/r1`)).json())
    .toMatchObject({ output: { text: 'Here.' } });
  expect(asked).toBe(2);
});

test('a process that loses its connection for a moment keeps its run, and its call is made once', async () => {
  let answer;
  const reply = new Promise((resolve) => (answer = resolve));
  const url = await newDatabase();
  const { start, provider } = await project({ slow: spec('slow') }, () => reply, {
    PAWL_DBOS_URL: url,
  });
  const first = start(['run', 'slow', '--prompt', 'Go.']);
  await expect.poll(() => provider.requests).toHaveLength(1);
  const second = start(['serve', 'all']);
  await readyUrl(second);
  const sessions = (where, ...values) =>
    rows(url, `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND ${where}`, ...values);
  const runners = () => sessions("application_name = 'pawl carrier' ORDER BY backend_start");
  const owners = () => rows(url, 'SELECT status, executor_id FROM dbos.workflow_status');
  const before = await owners();

  // The first stands still until the second has looked for the runs of the dead, and then they change places.
  first.child.kill('SIGSTOP');
  const cut = 'SELECT pg_terminate_backend($1, 10000), clock_timestamp()::text AS at';
  const [{ at }] = await rows(url, cut, (await runners())[0].pid);
  const looked = "state = 'idle' AND query LIKE '%pg_stat_activity AS activity%' AND query_start > $1";
  await expect.poll(() => sessions(looked, at)).not.toEqual([]);
  second.child.kill('SIGSTOP');
  first.child.kill('SIGCONT');
  await expect.poll(runners).toHaveLength(2);
  second.child.kill('SIGCONT');

  expect(await owners()).toEqual(before);
  answer({ text: 'Here.' });
  expect(await first.ended).toMatchObject({ code: 0, stdout: 'Here.\n' });
  expect(provider.requests).toHaveLength(1);
});

test('a call that kills its process is not made again once its run is cancelled', async () => {
  const url = await newDatabase();
  const agents = { payer: spec('payer', 'allowedToolNamespaces: [till]') };
  const { start, write, pawl } = await project(agents, undefined, { PAWL_DBOS_URL: url });
  await write({
    'till.mjs': `export default { namespace: 'till', operations: { pay: {
      description: 'Pays.', input: { type: 'object' }, run: () => process.kill(process.pid, 'SIGKILL'),
    } } };`,
  });
  expect((await pawl('run', 'payer', '--prompt', 'Pay.', '--id', 'r1')).code).toBeNull();
  expect((await pawl('runs', 'cancel', 'r1')).code).toBe(0);

  start(['serve', 'all']);
  await expect
    .poll(() => rows(url, 'SELECT status FROM dbos.workflow_status'))
    .toEqual([{ status: 'SUCCESS' }]);
});

test('a database that does not answer is named, and its password is not', async () => {
  const PAWL_DBOS_URL = `postgresql://me:hunter2@127.0.0.1:${await freePort()}/shop`;
  const { pawl } = await project({}, undefined, { PAWL_DBOS_URL });
  const { code, stderr } = await pawl('tasks', 'list');
  expect(stderr).toMatch(/Cannot use the database at PAWL_DBOS_URL.*ECONNREFUSED/);
  expect(stderr).not.toContain('hunter2');
  expect(code).toBe(1);
});
