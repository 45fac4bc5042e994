import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awaitedTask, callThenAnswer, gated, project, spec } from '../cli/project.fixture.ts';
import { newDatabase, rows } from '../postgres.fixture.ts';

const PAYER = { payer: spec('payer', 'allowedToolNamespaces: [till]') };
const RUN = ['run', 'payer', '--prompt', 'Pay.', '--id', 'r1'];

/** Notes each call, and then ends its process. */
const fatalTill = (fields = '') => `import { appendFileSync } from 'node:fs';
export default { namespace: 'till', operations: { pay: { description: 'Pays.', input: { type: 'object' }, ${fields} run() {
  appendFileSync('paid.txt', 'paid\\n');
  process.kill(process.pid, 'SIGKILL');
} } } };`;

const countPayments = async (dir) => (await readFile(join(dir, 'paid.txt'), 'utf8')).split('\n').length - 1;

/** Waits until the run has lost its workers. `countCalls` is read before the incident's own retry can add to it. */
async function callsUntilWorkerLost(url, server, countCalls) {
  const incidents = () => rows(url, "SELECT 1 FROM pawl.runs WHERE summary LIKE '%WORKER_LOST%'");
  await expect.poll(async () => (await incidents()).length > 0 || server.child.signalCode).toBeTruthy();
  await server.kill('SIGKILL');
  expect(await incidents()).toHaveLength(1);
  return countCalls();
}

test('a tool that ends its process is called four times, and then its run has the incident WORKER_LOST', async () => {
  const url = await newDatabase();
  const { dir, start, write, pawl } = await project(PAYER, callThenAnswer, { PAWL_DBOS_URL: url });
  await write({ 'till.mjs': fatalTill() });
  for (let starts = 0; starts < 4; starts++) expect((await pawl(...RUN)).code).toBeNull();

  expect(await callsUntilWorkerLost(url, start(RUN), () => countPayments(dir))).toBe(4);
});

test('a model call during which four processes die is not sent a fifth time before that incident', async () => {
  const url = await newDatabase();
  let current;
  const killCaller = async () => (await current.kill('SIGKILL'), { hangUp: true });
  const { start, provider } = await project(PAYER, killCaller, { PAWL_DBOS_URL: url });
  for (let starts = 0; starts < 4; starts++) await (current = start(RUN)).ended;

  expect(await callsUntilWorkerLost(url, (current = start(RUN)), () => provider.requests.length)).toBe(4);
});

test.each([
  ['approved', { payer: gated('payer') }, ''],
  ['not repeatable', PAYER, 'repeatable: false,'],
])(
  'a call that is %s and ends its process goes to a person, and is not made again',
  async (kind, agents, fields) => {
    const env = { PAWL_DBOS_URL: await newDatabase() };
    const { dir, start, write, pawl, json } = await project(agents, callThenAnswer, env);
    await write({ 'till.mjs': fatalTill(fields) });
    const first = start(RUN);
    if (kind === 'approved') await pawl('tasks', 'approve', await awaitedTask(first));
    expect((await first.ended).code).toBeNull();

    const taskId = await awaitedTask(start(RUN));
    expect(await json('tasks', 'show', taskId)).toMatchObject({ kind: 'unknown-outcome' });
    expect(await countPayments(dir)).toBe(1);
  },
);
