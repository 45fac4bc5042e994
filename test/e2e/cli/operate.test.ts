import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { PawlClient } from '@pawl/client';
import { expect, onTestFinished, test } from 'vitest';
import { callThenAnswer, folder, gated, mesh, project, readyUrl, spec } from './project.fixture.ts';

async function served(agents, files = {}) {
  const made = await project(agents, callThenAnswer);
  await made.write(files);
  const { runs } = new PawlClient({ url: await readyUrl(made.start(['serve', 'all'])) });
  const begin = (id, agentRef) => runs.start({ type: 'agent:run', id, input: { agentRef, prompt: 'Pay.' } });
  const statuses = async () =>
    Object.fromEntries((await runs.list()).items.map(({ id, status }) => [id, status]));
  return { ...made, runs, begin, statuses };
}

test('cancel takes ids or a filter, and a dry run changes nothing', async () => {
  const { begin, pawl, statuses } = await served({ a: gated('a'), b: gated('b') });
  for (const id of ['a1', 'a2', 'b1']) await begin(id, id[0]);
  const waiting = { a1: 'waiting', a2: 'waiting', b1: 'waiting' };
  await expect.poll(statuses).toEqual(waiting);

  expect((await pawl('runs', 'cancel')).code).toBe(2);
  expect((await pawl('runs', 'cancel', 'b1', '--ref', 'a')).code).toBe(2);
  expect((await pawl('runs', 'cancel', '--ref', '')).code).toBe(2);
  expect((await pawl('runs', 'cancel', '--ref', 'a', '--dry-run')).stdout).toContain('2 would be cancelled');
  expect(await statuses()).toEqual(waiting);

  expect((await pawl('runs', 'cancel', '--ref', 'a')).stdout).toContain('2 cancelled, 0 skipped, 0 failed.');
  expect(await statuses()).toEqual({ a1: 'cancelled', a2: 'cancelled', b1: 'waiting' });
  expect(await pawl('runs', 'cancel', 'a1', 'nobody', 'b1')).toMatchObject({
    code: 1,
    stdout: 'Run a1 was already cancelled.\nRun b1 is cancelled.\n1 cancelled, 1 skipped, 1 failed.\n',
    stderr: expect.stringMatching(/^nobody: /),
  });
});

test('retry takes an id or a filter, and touches only incidents', async () => {
  const till = `export default { namespace: 'till', operations: { pay: { description: 'Pays.',
    run() { throw new Error('closed'); } } } };`;
  const agents = { a: spec('a', 'allowedToolNamespaces: [till]'), b: gated('b') };
  const { begin, pawl, runs } = await served(agents, { 'till.mjs': till });
  for (const id of ['a1', 'a2', 'b1']) await begin(id, id[0]);
  await expect.poll(async () => (await runs.list({ incident: true })).items).toHaveLength(2);
  const retries = async (id) =>
    (await runs.journal(id)).entries.filter(({ input }) => input.type === 'retry').length;

  expect(await pawl('runs', 'retry', 'a1')).toMatchObject({ code: 0, stdout: 'Run a1 is retried.\n' });
  expect((await pawl('runs', 'retry', '--code', 'TOOL_FAILED')).stdout).toContain('2 retried, 0 skipped');
  expect(await pawl('runs', 'retry', 'b1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no incident'),
  });

  expect(await Promise.all(['a1', 'a2', 'b1'].map(retries))).toEqual([2, 1, 0]);
});

test('a task is reassigned, sent back, or approved with other arguments at the revision that was read', async () => {
  const { begin, pawl, runs } = await served({ a: gated('a') });
  const taskOf = async (id) => {
    await begin(id, 'a');
    await expect.poll(async () => (await runs.get(id)).waitingOn.tasks).toHaveLength(1);
    return (await runs.get(id)).waitingOn.tasks[0];
  };
  const [first, second] = await Promise.all(['a1', 'a2'].map(taskOf));

  expect((await pawl('tasks', 'reassign', first, 'legal', 'risk')).stdout).toContain(
    'addressed to legal, risk.',
  );
  expect((await pawl('tasks', 'revise', first, '--comment', 'Ask for less.')).stdout).toContain(
    'is sent back.',
  );
  expect((await runs.wait('a1')).output.text).toContain('Ask for less.');

  const approve = (revision) =>
    pawl('tasks', 'approve', second, '--args', '{"amount":3}', '--revision', revision);
  expect(await approve('first')).toMatchObject({ code: 2, stderr: expect.stringContaining('whole number') });
  expect(await approve('2')).toMatchObject({ code: 1, stderr: expect.stringContaining('revision') });
  expect((await approve('1')).stdout).toContain('is approved.');
  expect((await runs.wait('a2')).output.text).toContain('{"paid":3}');
});

test('a dead letter is listed, shown as text or as it came, and dropped', async () => {
  const env = await mesh();
  const { json, pawl, start } = await folder(env);
  await readyUrl(start(['serve', 'reducer']));
  const nats = await connect({ servers: env.PAWL_NATS_URL });
  onTestFinished(() => nats.close());
  const body = '\u001b[2Jnot JSON';
  await jetstream(nats).publish('agent.run', body);
  await expect.poll(async () => (await pawl('dead-letters', 'list')).stdout).toMatch(/agent\.run +12 /);
  const [{ id }] = (await json('dead-letters', 'list')).items;

  expect((await pawl('dead-letters', 'show', id)).stdout).toMatch(/^body +\\u001b\[2Jnot JSON$/m);
  expect((await pawl('dead-letters', 'show', id, '--raw')).stdout).toBe(body);
  expect(await pawl('dead-letters', 'drop', 'nothing', id)).toMatchObject({
    code: 1,
    stdout: `Dead letter ${id} is dropped.\n`,
    stderr: 'There is no dead letter "nothing".\n',
  });
  expect((await pawl('dead-letters', 'list')).stdout).toBe('No dead letters.\n');
});
