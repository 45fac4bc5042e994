import { expect, test } from 'vitest';
import { model, service } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { call as caseTask, caseFile } from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { call, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, DONE, useWorld } from '../world.fixture.ts';
import { externalWorker, registerKit } from './external-worker.fixture.ts';

const world = useWorld('mesh');

const operation = {
  description: 'Moves money.',
  input: { type: 'object', properties: { amount: { type: 'number', maximum: 100 } }, required: ['amount'] },
};
const GATED = { approvalNamespaces: ['kit'], approvalMode: 'before' };

/** Starts an agent that calls the operation once, and approves that call if it is gated. */
async function begin(name, fields = {}, args = { amount: 5 }, start = {}) {
  const turns = [calling({ name: `kit__${name}`, args }), DONE];
  const agent = await world.agent({ allowedToolNamespaces: ['kit'], ...fields }, turns);
  const run = await world.begin(agent, start);
  if (fields === GATED) await world.pawl.tasks.approve((await world.tasks(run))[0].id);
  return { agent, run };
}

async function expectUnknownOutcome(run) {
  expect(await world.tasks(run)).toMatchObject([{ kind: 'unknown-outcome' }]);
  expect(await world.events(run, 'call.deferred')).toEqual([]);
  await world.pawl.runs.cancel(run.id);
}

test('an operator registers the tools of an external worker, and says which of them may repeat', async () => {
  await registerKit(world, {
    plain: operation,
    once: { ...operation, repeatable: false },
    again: { ...operation, repeatable: true },
    read: { ...operation, readOnly: true },
  });
  expect(await world.pawl.capabilities()).toContainEqual({
    name: 'kit:once',
    description: operation.description,
    schema: operation.input,
  });
});

test('an agent hears that its arguments do not fit the registered schema, and no job is sent', async () => {
  const { agent, run } = await begin('plain', {}, { amount: 9000 });
  await expect.poll(() => world.pawl.runs.get(run.id)).toMatchObject({ status: 'completed' });
  expect(world.results(agent)).toEqual([expect.stringMatching(/TOOL_INVALID_ARGUMENTS.*kit:plain.*amount/)]);
  expect(await world.queue('tool.kit')).toMatchObject({ waiting: 0, inFlight: 0 });
});

async function publishAndStart(file, source, type, input) {
  await world.pawl.publish({ file, source });
  return world.pawl.runs.start({ type, input });
}

test.each([
  [
    'a workflow',
    () => world.flow(row(call('move', { server: 'kit', tool: 'plain', args: { amount: 'all' } }))),
  ],
  [
    'a process',
    () =>
      publishAndStart(
        'a.bpmn',
        model('p', service('move', 'kit:plain', { amount: 'all' })),
        'process:start',
        {
          processRef: 'p',
        },
      ),
  ],
  [
    'a case',
    () =>
      publishAndStart(
        'a.cmmn',
        caseFile([caseTask('move', 'kit:plain', { amount: 'all' })], { id: 'c' }),
        'case:start',
        {
          caseRef: 'c',
        },
      ),
  ],
])('a call of %s whose arguments do not fit fails without a job', async (_, start) => {
  const run = await start();
  await expect
    .poll(() => world.events(run, 'tool.failed'))
    .toMatchObject([{ error: { code: 'TOOL_INVALID_ARGUMENTS' } }]);
  expect(await world.queue('tool.kit')).toMatchObject({ waiting: 0, inFlight: 0 });
});

test('a job whose worker died before acknowledging it leaves the queue before its result does', async () => {
  const { agent, run } = await begin('plain');
  const job = await (await externalWorker(world)).take();
  await job.succeed('moved');

  await expect.poll(job.isResultQueued).toBe(false);
  expect(await job.isJobQueued()).toBe(false);
  await world.end(run);
  expect(world.results(agent)).toEqual(['moved']);
});

test.each([
  ['plain', 'no gate', {}, false],
  ['plain', 'a gate', GATED, true],
  ['once', 'no gate', {}, true],
  ['again', 'a gate', GATED, false],
  ['read', 'a gate', GATED, false],
])('the job of kit:%s behind %s says whether it must not repeat', async (name, _, fields, mustNotRepeat) => {
  const { run } = await begin(name, fields);
  const { toolCall } = await (await externalWorker(world)).take();
  expect(toolCall.mustNotRepeat).toBe(mustNotRepeat);
  await world.pawl.runs.cancel(run.id);
});

test('only the first worker is granted a claim, and a second claim asks a person', async () => {
  const { run } = await begin('plain', GATED);
  const worker = await externalWorker(world);
  const first = await worker.take();
  expect(await first.claim('first')).toBe('granted');
  await expect.poll(() => first.isClaimQueued('first')).toBe(false);
  expect(await first.claim('first')).toBe('granted');
  first.message.nak();

  const second = await worker.take();
  expect(await second.claim()).toBe('CLAIM_REFUSED');
  second.message.ack();
  await expectUnknownOutcome(run);
});

test('a claim is refused once the call has its result', async () => {
  const { run } = await begin('once');
  const job = await (await externalWorker(world)).take();
  expect(await job.claim('only')).toBe('granted');
  await job.succeed('moved');
  await world.end(run);
  expect(await job.claim()).toBe('CLAIM_REFUSED');
});

test.each([
  ['gated', 'plain', GATED],
  ['not repeatable', 'once', {}],
])(
  'a call that is %s and fails goes to a person, even if its worker made no claim',
  async (_, name, fields) => {
    const { run } = await begin(name, fields);
    await (await (await externalWorker(world)).take()).failForNow();
    await expectUnknownOutcome(run);
  },
);

test.each([
  ['its worker says that it never ran', 'plain', { safeToRepeat: true }],
  ['its tool is registered as repeatable', 'again', {}],
])('a gated call that fails is sent again if %s', async (_, name, fields) => {
  const { run } = await begin(name, GATED);
  const worker = await externalWorker(world);
  const first = await worker.take();
  await first.failForNow(fields);

  const second = await worker.take();
  expect([second.attempt, second.toolCall.idempotencyKey]).toEqual([2, first.toolCall.idempotencyKey]);
  await second.succeed('moved');
  expect((await world.end(run)).status).toBe('completed');
});

test('a fork asks a person about a call in flight that must not repeat, and sends no job for it', async () => {
  const { run } = await begin('once');
  const job = await (await externalWorker(world)).take();
  const fork = await world.pawl.runs.fork(run.id, { at: (await world.pawl.runs.events(run.id)).at(-1).seq });
  await expectUnknownOutcome(fork);
  expect(await world.queue('tool.kit')).toMatchObject({ waiting: 0, inFlight: 1 });
  await job.succeed('moved');
});

test("a pause withdraws an external worker's job, sends it no new one, and refuses its claim", async () => {
  const worker = await externalWorker(world);
  const isHeld = ({ run }) =>
    expect
      .poll(() => world.pawl.runs.get(run.id))
      .toMatchObject({ waitingOn: { paused: { target: 'kit' } } });
  const mustNotRepeat = await begin('once');
  const taken = await worker.take();
  const queued = await begin('plain');
  await expect.poll(() => world.queue('tool.kit')).toMatchObject({ waiting: 1, inFlight: 1 });

  await world.pawl.pauses.pause({ target: 'kit' });
  expect(await taken.claim()).toBe('CLAIM_REFUSED');
  taken.message.ack();
  const all = [mustNotRepeat, queued, await begin('plain')];
  for (const each of all) await isHeld(each);
  await expect.poll(() => world.queue('tool.kit')).toMatchObject({ waiting: 0, inFlight: 0 });

  await world.pawl.pauses.resume('kit');
  for (let n = 0; n < all.length; n++) {
    const job = await worker.take();
    if (job.toolCall.mustNotRepeat) expect(await job.claim()).toBe('granted');
    await job.succeed('Moved.');
    job.message.ack();
  }
  for (const { run } of all) expect((await world.end(run)).status).toBe('completed');
});

test('when a pause is answered, the jobs that nobody had taken are gone, even those that must not repeat', async () => {
  const worker = await externalWorker(world);
  const underWay = await begin('once');
  const taken = await worker.take();
  const held = [await begin('once'), await begin('plain', GATED), await begin('plain')];
  await expect.poll(() => world.queue('tool.kit')).toMatchObject({ waiting: 3, inFlight: 1 });
  const { broker } = world.core('reducer');
  await broker.dispatch([{ kind: 'job', queue: 'tool.kit', key: 'no.such.job', body: Buffer.from('junk') }]);

  await world.pawl.pauses.pause({ target: 'kit' });
  const isQueued = ({ run }) => broker.queues.holds('tool.kit', `${run.id}.t1c1.1`);
  expect(await Promise.all([underWay, ...held].map(isQueued))).toEqual([true, false, false, false]);
  await broker.dispatch([{ kind: 'recall', queue: 'tool.kit', key: 'no.such.job' }]);

  // This worker makes no claims, so the call that it had begun must not be sent again.
  await world.pawl.pauses.resume('kit');
  const resumed = [await worker.take(), await worker.take(), await worker.take()];
  for (const job of [taken, ...resumed]) await job.succeed('Moved.');
  for (const { run } of [underWay, ...held]) expect((await world.end(run)).status).toBe('completed');
  expect(await world.events(underWay.run, 'call.paused')).toEqual([]);
});

test("a job tells its worker the run's priority and tenant", async () => {
  const { run } = await begin('plain', {}, { amount: 5 }, { priority: 'high', context: { tenant: 'acme' } });
  const { scheduling } = await (await externalWorker(world)).take();
  expect(scheduling).toMatchObject({ priority: 'high', tenant: 'acme' });
  await world.pawl.runs.cancel(run.id);
});
