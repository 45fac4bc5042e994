import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { awaitedTask, callThenAnswer, gated, mesh, project, readyUrl } from './project.fixture.ts';

const STANDS_IN = 'this command serves';
const PAID = { code: 0, stdout: 'Done: {"paid":5}\n' };

/** Two folders on one mesh, each with its own till and provider. */
async function serverAndLaptop() {
  const env = await mesh();
  const server = await project({ a: gated('a') }, callThenAnswer, env);
  const laptop = await project({ a: gated('a', 'before', 'description: A draft') }, callThenAnswer, env);
  return { env, server, laptop };
}

async function natsOf(env) {
  const nats = await connect({ servers: env.PAWL_NATS_URL });
  onTestFinished(() => nats.close());
  return nats;
}

test('commands on a served mesh pull no job, load no connector and publish nothing unasked', async () => {
  const { env, server, laptop } = await serverAndLaptop();
  await readyUrl(server.start(['serve', 'all']));
  await laptop.write({ 'till.mjs': 'broken(' });
  const nats = await natsOf(env);
  const { consumers } = await jetstreamManager(nats);

  const run = laptop.start(['run', 'a', '--prompt', 'Pay.', '--id', 'r1']);
  const task = await awaitedTask(run);
  expect((await consumers.info('PAWL_REDUCER', 'inputs')).num_waiting).toBe(1);
  expect((await laptop.pawl('tasks', 'approve', task)).code).toBe(0);

  expect(await run.ended).toMatchObject({ ...PAID, stderr: expect.not.stringContaining(STANDS_IN) });
  expect((await laptop.json('runs', 'show', 'r1')).ref).toBe('a@1');
  expect(existsSync(join(server.dir, 'paid.txt'))).toBe(true);
  expect(laptop.provider.requests).toEqual([]);
});

test('short commands leave the queues alone even when nobody pulls from them', async () => {
  const { env, laptop } = await serverAndLaptop();
  const run = laptop.start(['run', 'a', '--prompt', 'Pay.', '--id', 'r1']);
  const task = await awaitedTask(run);
  await run.kill('SIGKILL');
  const nats = await natsOf(env);
  const pulls = nats.subscribe('$JS.API.CONSUMER.MSG.NEXT.>');
  await nats.flush();

  const [claim, cancel] = await Promise.all([
    laptop.pawl('tasks', 'claim', task),
    laptop.pawl('runs', 'cancel', 'r1'),
  ]);

  expect(claim).toMatchObject({ code: 1, stderr: expect.stringMatching(/inbox/i) });
  expect(cancel).toMatchObject({ code: 1, stderr: expect.stringContaining('No reducer answered') });
  await nats.flush();
  expect(pulls.getReceived()).toBe(0);
  expect((await laptop.json('runs', 'watch', 'r1')).status).toBe('cancelled');
  expect(pulls.getReceived()).toBeGreaterThan(0);
});

test('without a reducer, run serves only what nobody else does', async () => {
  const { server, laptop } = await serverAndLaptop();
  await readyUrl(server.start(['serve', 'tool']));

  const run = laptop.start(['run', 'a', '--prompt', 'Pay.']);
  await laptop.pawl('tasks', 'approve', await awaitedTask(run));

  expect(await run.ended).toMatchObject(PAID);
  expect(run.seen.stderr).toContain(`${STANDS_IN}: reducer model timer inbox\n`);
  expect([server, laptop].map(({ dir }) => existsSync(join(dir, 'paid.txt')))).toEqual([true, false]);
});

test('a run that relied on the services of another takes over when that one ends', async () => {
  const { laptop } = await serverAndLaptop();
  const first = laptop.start(['run', 'a', '--prompt', 'Pay.']);
  const firstTask = await awaitedTask(first);
  const second = laptop.start(['run', 'a', '--prompt', 'Pay too.']);
  const secondTask = await awaitedTask(second);
  expect(second.seen.stderr).not.toContain(STANDS_IN);

  await laptop.pawl('tasks', 'approve', firstTask);
  expect(await first.ended).toMatchObject(PAID);
  await second.shows(STANDS_IN);
  await laptop.pawl('tasks', 'approve', secondTask);

  expect(await second.ended).toMatchObject(PAID);
});
