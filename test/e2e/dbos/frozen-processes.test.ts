import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { expect, onTestFinished, test } from 'vitest';
import { callThenAnswer, gated, project, readyUrl, spec } from '../cli/project.fixture.ts';
import { install } from '../install.fixture.ts';
import { connect, newDatabase, rows } from '../postgres.fixture.ts';

const PAYER = spec('payer', 'allowedToolNamespaces: [till]\nparallelToolCalls: true');
const TAKEN_OVER = 'has taken over a run';

/** Notes each call with its process, and answers once that process's file is there. */
const TILL = `import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
export default { namespace: 'till', operations: { pay: { description: 'Pays.', input: { type: 'object' }, async run({ amount }) {
  appendFileSync('paid.txt', JSON.stringify([process.pid, amount]) + '\\n');
  while (!existsSync('go-' + process.pid)) await setTimeout(10);
  return 'receipt of ' + process.pid;
} } } };`;

/** Every replica has DBOS's default executor id. */
const APP = `import { DBOS } from '@dbos-inc/dbos-sdk';
import { registerPawl } from 'pawl/dbos';
DBOS.setConfig({ name: 'shop', systemDatabaseUrl: process.env.PAWL_DBOS_URL });
await registerPawl();
await DBOS.launch();
console.log('launched as ' + DBOS.executorID);`;

/** A database whose processes have a lease of three seconds, and a gateway that executes no run. */
async function fleet(agents, { reply = callThenAnswer, asApplication = false } = {}) {
  const url = await newDatabase();
  const { dir, start, write } = await project(agents, reply, { PAWL_DBOS_URL: url });
  const read = (name) => readFile(join(dir, name), 'utf8');
  const settings = { ...JSON.parse(await read('pawl.yaml')), leaseSeconds: 3, slots: { tool: 1 } };
  await write({ 'pawl.yaml': JSON.stringify(settings), 'till.mjs': TILL, 'paid.txt': '', 'app.mjs': APP });
  if (asApplication) await install(dir, '@dbos-inc/dbos-sdk');

  async function replica() {
    const started = asApplication ? start([], {}, 'app.mjs') : start(['serve', 'all']);
    await started.shows(asApplication ? 'launched as local' : '"msg":"ready"');
    const { child } = started;
    return {
      ...started,
      pid: child.pid,
      freeze: () => child.kill('SIGSTOP'),
      wake: () => child.kill('SIGCONT'),
      finishCalls: () => write({ [`go-${child.pid}`]: '' }),
    };
  }
  const first = await replica();
  const pawl = new PawlClient({ url: await readyUrl(start(['serve', 'gateway'])) });
  return {
    url,
    pawl,
    first,
    replica,
    begin: (id, agentRef = 'payer') =>
      pawl.runs.start({ id, type: 'agent:run', input: { agentRef, prompt: 'Pay.' } }),
    calls: async () =>
      (await read('paid.txt'))
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    async tasksOf(runId, kind) {
      const tasks = async () => (await pawl.tasks.list({ runId })).items;
      await expect.poll(tasks).toMatchObject([{ kind }]);
      return tasks();
    },
  };
}

/** Either call may get the slot first, so they are alike. */
const payTwice = (seen) =>
  seen.messages.length > 1
    ? callThenAnswer(seen)
    : { calls: Array(2).fill({ name: 'till__pay', args: { amount: 1 } }) };

test.each([
  ['pawl serve', false],
  ['an application', true],
])(
  'a frozen process of %s loses its run, begins no call on waking, and can take the run back',
  async (_, asApplication) => {
    const { url, pawl, first, replica, begin, calls } = await fleet(
      { payer: PAYER },
      { reply: payTwice, asApplication },
    );
    const owners = () =>
      rows(url, "SELECT executor_id, owner_xid FROM dbos.workflow_status WHERE name = 'pawl.run'");
    await begin('r1');
    await expect.poll(calls).toEqual([[first.pid, 1]]);
    const before = await owners();

    const second = await replica();
    expect(await owners()).toEqual(before);
    first.freeze();
    await expect.poll(calls).toEqual([
      [first.pid, 1],
      [second.pid, 1],
    ]);
    expect((await owners())[0].executor_id).not.toBe(before[0].executor_id);

    await first.finishCalls();
    first.wake();
    await first.shows(TAKEN_OVER);
    expect(await calls()).toHaveLength(2);
    expect(await rows(url, "SELECT FROM dbos.notifications WHERE message LIKE '%ended%'")).toEqual([]);

    await second.kill('SIGKILL');
    expect((await pawl.runs.wait('r1')).output.text).toBe(`Done: receipt of ${first.pid}`);
    expect((await calls()).slice(2)).toEqual([
      [first.pid, 1],
      [first.pid, 1],
    ]);
  },
);

test("a frozen process's deadlines fire, and its approved call goes to a person and is not made again", async () => {
  const agents = { payer: gated('payer'), hasty: gated('hasty', 'before', 'deadlineSeconds: 5') };
  const { pawl, first, replica, begin, calls, tasksOf } = await fleet(agents);
  await begin('paying');
  await pawl.tasks.approve((await tasksOf('paying', 'approval'))[0].id);
  await expect.poll(calls).toHaveLength(1);
  await begin('late', 'hasty');
  await tasksOf('late', 'approval');

  first.freeze();
  expect((await pawl.runs.get('late')).status).toBe('waiting');
  await replica();
  expect((await pawl.runs.wait('late')).error.code).toBe('AGENT_TIMEOUT');
  const doubts = await tasksOf('paying', 'unknown-outcome');

  await first.finishCalls();
  first.wake();
  await expect
    .poll(() =>
      first.seen.stdout.split('\n').find((line) => line.includes(TAKEN_OVER) && line.includes('paying')),
    )
    .toBeDefined();
  expect(await tasksOf('paying', 'unknown-outcome')).toEqual(doubts);
  expect(await calls()).toHaveLength(1);
});

test("a process that is frozen inside a transaction, with its run's row locked, is taken over too", async () => {
  const { url, pawl, first, replica, begin, calls } = await fleet({ payer: PAYER });
  await begin('r1');
  await expect.poll(calls).toHaveLength(1);
  const second = await replica();
  await second.finishCalls();

  // The process waits for this lock as it records its step, and is frozen by the time it gets it.
  const lock = await connect(url);
  onTestFinished(() => lock.end());
  await lock.query(
    "BEGIN; SELECT FROM dbos.workflow_status WHERE workflow_uuid = 'pawl:r1' FOR NO KEY UPDATE",
  );
  await first.finishCalls();
  const blocked =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(() => rows(url, blocked)).toHaveLength(1);
  first.freeze();
  await lock.query('ROLLBACK');

  const run = await pawl.runs.wait('r1');
  expect(run.output.text).toBe(`Done: receipt of ${second.pid}`);

  await second.kill('SIGKILL');
  first.wake();
  await begin('r2');
  expect((await pawl.runs.wait('r2')).output.text).toBe(`Done: receipt of ${first.pid}`);
  expect(await pawl.runs.get('r1')).toEqual(run);
});
