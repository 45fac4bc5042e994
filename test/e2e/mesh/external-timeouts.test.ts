import { afterEach, expect, test, vi } from 'vitest';
import { ExternalTimeouts } from '../../../libs/services/reducer/src/external-timeouts.ts';
import { calling, DONE, useWorld } from '../world.fixture.ts';
import { externalWorker, registerKit } from './external-worker.fixture.ts';

const world = useWorld('mesh');

const operation = { description: 'Moves money.' };
const GATED = { approvalNamespaces: ['kit'], approvalMode: 'before' };

/** Starts an agent that calls the operation once, and waits until the job is in its queue. */
async function begin(name, fields = {}) {
  const turns = [calling({ name: `kit__${name}`, args: {} }), DONE];
  const run = await world.begin(await world.agent({ allowedToolNamespaces: ['kit'], ...fields }, turns));
  if (fields === GATED) await world.pawl.tasks.approve((await world.tasks(run))[0].id);
  await expect
    .poll(() => world.core('reducer').broker.queues.holds('tool.kit', `${run.id}.t1c1.1`))
    .toBe(true);
  return run;
}

afterEach(async () => {
  for (const { id, endedAt } of (await world.pawl.runs.list()).items)
    if (!endedAt) await world.pawl.runs.cancel(id);
  await vi.waitUntil(async () => {
    const { waiting, inFlight } = await world.queue('tool.kit');
    return waiting + inFlight === 0;
  }, 30_000);
});

/** What a reducer does every few seconds, on a clock that the test moves. */
function checker() {
  const { broker, registry, reducer, log } = world.core('reducer');
  let now = 0;
  const timeouts = new ExternalTimeouts({ broker, registry, reducer, log, clock: { now: () => now } });
  return (seconds) => {
    now = seconds * 1000;
    return timeouts.check();
  };
}

const timeoutsOf = async (run) => (await world.events(run, 'call.deferred')).map(({ error }) => error.code);

test('an operator gives the tools of an external worker their time limits', async () => {
  await registerKit(world, {
    plain: operation,
    brief: { ...operation, timeoutSeconds: 0.1 },
    slow: { ...operation, timeoutSeconds: 900 },
    once: { ...operation, repeatable: false },
  });
  await expect(registerKit(world, { plain: { ...operation, timeoutSeconds: 0 } })).rejects.toThrow(
    'timeoutSeconds',
  );
});

test('a job is not timed while its pool has never had a worker', async () => {
  const run = await begin('plain');
  const checkAt = checker();
  for (const seconds of [0, 1e6]) await checkAt(seconds);
  expect(await timeoutsOf(run)).toEqual([]);
});

test('a call whose worker hangs is sent again, and only the time since it was taken counts', async () => {
  const worker = await externalWorker(world);
  const run = await begin('plain');
  const checkAt = checker();
  await checkAt(0);
  const hung = await worker.take();
  for (const seconds of [1000, 1299]) await checkAt(seconds);
  expect(await timeoutsOf(run)).toEqual([]);

  await checkAt(1300);
  expect([await timeoutsOf(run), await hung.isJobQueued()]).toEqual([['TOOL_TIMEOUT'], false]);
  const next = await worker.take();
  expect([next.attempt, next.toolCall.idempotencyKey]).toEqual([2, hung.toolCall.idempotencyKey]);
  await next.succeed('moved');
  expect((await world.end(run)).status).toBe('completed');
});

test('each call has the limit of its own tool, and its job says so', async () => {
  const runs = [await begin('slow'), await begin('plain'), await begin('plain')];
  const worker = await externalWorker(world);
  const taken = [await worker.take(), await worker.take()];
  expect(taken.map(({ toolCall }) => toolCall.timeoutSeconds)).toEqual([900, 300]);

  const checkAt = checker();
  for (const seconds of [0, 899]) await checkAt(seconds);
  expect(await Promise.all(runs.map(timeoutsOf))).toEqual([[], ['TOOL_TIMEOUT'], []]);
  await checkAt(900);
  expect(await Promise.all(runs.map(timeoutsOf))).toEqual([['TOOL_TIMEOUT'], ['TOOL_TIMEOUT'], []]);
});

test.each([
  ['claimed', 'once', {}, true],
  ['did not claim', 'once', {}, false],
  ['did not claim after its approval', 'plain', GATED, false],
])(
  'a call that must not repeat goes to a person if its worker %s and hangs, and a late result still counts',
  async (_, name, fields, claims) => {
    const run = await begin(name, fields);
    const job = await (await externalWorker(world)).take();
    if (claims) expect(await job.claim()).toBe('granted');
    const checkAt = checker();
    for (const seconds of [0, 300]) await checkAt(seconds);
    expect(await world.tasks(run)).toMatchObject([
      { kind: 'unknown-outcome', payload: { reason: expect.stringContaining('within 300 s') } },
    ]);
    expect([await timeoutsOf(run), await job.isJobQueued()]).toEqual([[], false]);

    await job.succeed('moved');
    expect((await world.end(run)).status).toBe('completed');
  },
);

test('a reducer times calls out by itself', async () => {
  const run = await begin('brief');
  await (await externalWorker(world)).take();
  await expect.poll(() => timeoutsOf(run)).toEqual(['TOOL_TIMEOUT']);
});
