import { once } from 'node:events';
import { cp, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { freePort } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { awaitedTask, folder, gated, project, readyUrl, spec } from './project.fixture.ts';

test('short commands need no valid definitions or connectors, and leave the run for later', async () => {
  const { dir, json, pawl, provider, start, write } = await project({ a: gated('a') });
  const run = start(['run', 'a', '--prompt', 'Pay.', '--id', 'r1']);
  const task = await awaitedTask(run);
  expect((await run.kill('SIGINT')).code).toBe(130);
  const till = await readFile(join(dir, 'till.mjs'));
  await write({ 'till.mjs': 'broken(', 'agents/a.md': '---\nbroken' });

  expect((await pawl('tasks', 'claim', task)).stdout).toContain('claimed by local');
  expect((await pawl('tasks', 'list')).stdout).toMatch(/till:pay +approval before +approvers +local/);
  expect((await pawl('tasks', 'release', task)).stdout).toContain('released');
  expect(await pawl('tasks', 'approve', task)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('pawl runs watch r1'),
  });
  expect(await pawl('tasks', 'approve', task)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is closed'),
  });
  expect((await json('runs', 'list', '--status', 'running')).items).toMatchObject([{ id: 'r1' }]);
  expect(provider.requests).toHaveLength(1);

  await write({ 'till.mjs': till, 'agents/a.md': gated('a') });
  expect(await pawl('runs', 'watch', 'r1')).toMatchObject({ code: 0, stdout: 'Done: {"paid":5}\n' });
});

test('cancel reaches the descendants although nothing else is running', async () => {
  const { json, pawl, start } = await project({
    boss: spec('boss', 'subAgents: [clerk]'),
    clerk: gated('clerk'),
  });
  const run = start(['run', 'boss', '--prompt', 'Pay.', '--id', 'r1']);
  await awaitedTask(run);
  await run.kill('SIGKILL');

  await pawl('runs', 'cancel', 'r1');

  expect((await json('runs', 'list')).items.map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
});

test('commands that start at once on a new folder all work', async () => {
  const { pawl } = await project({ a: spec('a') });
  const results = await Promise.all([
    pawl('run', 'a', '--prompt', '1'),
    pawl('run', 'a', '--prompt', '2'),
    pawl('tasks', 'list'),
  ]);
  expect(results).toMatchObject([
    { code: 0, stdout: 'You said: 1\n' },
    { code: 0, stdout: 'You said: 2\n' },
    { code: 0, stdout: 'No open tasks.\n' },
  ]);
});

test.each(['SIGINT', 'SIGKILL'])(
  'a run takes over when the process that served it gets %s',
  async (signal) => {
    const { pawl, start } = await project({ a: gated('a') });
    const owner = start(['run', 'a', '--prompt', 'Pay.']);
    await awaitedTask(owner);
    const visitor = start(['run', 'a', '--prompt', 'Pay too.']);
    const task = await awaitedTask(visitor);

    await owner.kill(signal);
    await pawl('tasks', 'approve', task);

    const { code, stdout, stderr } = await visitor.ended;
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'Done: {"paid":5}\n' });
    expect(stderr.match(/turn 1/g)).toHaveLength(1);
  },
);

test("neither a copy of the owner's note nor a stranger on its port is taken for the owner", async () => {
  const { dir, pawl, start } = await project({ a: spec('a') });
  const server = start(['serve', 'all']);
  const url = await readyUrl(server);
  await pawl('run', 'a', '--prompt', 'hi', '--id', 'r1');

  const copy = await folder();
  await cp(join(dir, '.pawl/owner.json'), join(copy.dir, '.pawl/owner.json'));
  expect((await copy.pawl('runs', 'list')).stdout).toBe('No runs.\n');

  await server.kill('SIGKILL');
  const stranger = createServer((_, response) => response.end('{"items":[],"next":null}'));
  await once(stranger.listen(new URL(url).port, '127.0.0.1'), 'listening');
  onTestFinished(() => void stranger.close());
  expect((await pawl('runs', 'list')).stdout).toMatch(/^r1 +a@1 +completed/m);
});

test('serve lets a call finish at the first signal, and hands it back at the second', async () => {
  const replies = [];
  const { json, start } = await project({ a: spec('a') }, () => new Promise((reply) => replies.push(reply)));
  const server = start(['serve', 'all']);
  const url = await readyUrl(server);
  const body = JSON.stringify({ type: 'agent:run', id: 'r1', input: { agentRef: 'a', prompt: 'hi' } });
  await fetch(`${url}/v1/runs`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  await expect.poll(() => replies.length).toBe(1);

  server.child.kill('SIGTERM');
  await server.shows('"stopping"');
  const hurried = await server.kill('SIGTERM');
  expect(hurried.code).toBe(0);
  expect(
    hurried.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toEqual(['listening', 'ready', 'stopping', 'stopped']);

  const next = start(['serve', 'all']);
  await expect.poll(() => replies.length).toBe(2);
  next.child.kill('SIGTERM');
  await next.shows('"stopping"');
  replies[1]({ text: 'Finished in time.' });
  expect((await next.ended).code).toBe(0);
  expect((await json('runs', 'watch', 'r1')).output.text).toBe('Finished in time.');
  expect(replies).toHaveLength(2);
});

test('a server that is not there is an error, not a wait', async () => {
  const { start } = await folder();
  const address = `127.0.0.1:${await freePort()}`;

  const [gateway, mesh] = await Promise.all([
    start(['runs', 'list'], { PAWL_URL: `http://${address}` }).ended,
    start(['runs', 'list'], { PAWL_NATS_URL: `nats://${address}`, PAWL_REDIS_URL: `redis://${address}` })
      .ended,
  ]);

  expect(gateway).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`No answer from http://${address}`),
  });
  expect(mesh).toMatchObject({ code: 1, stderr: expect.stringContaining('Check PAWL_NATS_URL') });
});
