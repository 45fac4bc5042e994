import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { awaitedTask, callThenAnswer, gated, mesh, project, readyUrl } from './project.fixture.ts';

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

  expect(await run.ended).toMatchObject(PAID);
  expect((await laptop.json('runs', 'show', 'r1')).ref).toBe('a@1');
  expect(existsSync(join(server.dir, 'paid.txt'))).toBe(true);
  expect(laptop.provider.requests).toEqual([]);
});

test('short commands leave the queues alone even when nobody pulls from them', async () => {
  const { env, server, laptop } = await serverAndLaptop();
  const services = server.start(['serve', 'all']);
  await readyUrl(services);
  const run = laptop.start(['run', 'a', '--prompt', 'Pay.', '--id', 'r1']);
  const task = await awaitedTask(run);
  await Promise.all([run.kill('SIGKILL'), services.kill('SIGTERM')]);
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
  await readyUrl(server.start(['serve', 'all']));
  expect((await laptop.json('runs', 'watch', 'r1')).status).toBe('cancelled');
  expect(pulls.getReceived()).toBeGreaterThan(0);
});

test('without a reducer, run says so, and neither starts its run nor serves the mesh', async () => {
  const { env, server, laptop } = await serverAndLaptop();
  await readyUrl(server.start(['serve', 'tool']));
  const nats = await natsOf(env);
  const traffic = ['pawl.queue.>', '$JS.API.CONSUMER.MSG.NEXT.PAWL_REDUCER.>'].map((each) =>
    nats.subscribe(each),
  );
  await nats.flush();

  const run = await laptop.pawl('run', 'a', '--prompt', 'Pay.');

  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('No reducer runs') });
  await nats.flush();
  expect(traffic.map((subscription) => subscription.getReceived())).toEqual([0, 0]);
  expect(laptop.provider.requests).toEqual([]);
});
