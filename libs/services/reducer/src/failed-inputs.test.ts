import { viewRun } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { cancelSubject, jsonBytes } from '@pawl/protocol';
import { Consumer, isHopeless, RunsApi, Worker } from '@pawl/runtime';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { Intake } from './intake.ts';
import { Reducer } from './reducer.ts';
import { Relay } from './relay.ts';

const BROKEN = new TypeError('Broken.');
const turn = (calls) => ({ ok: true, value: { text: 'Hi.', calls, raw: null, finishReason: 'stop' } });
const firstTurn = (runId) => ({ runId, effectId: 't1', attempt: 1 });

async function setUp() {
  const store = openStore();
  const core = store.process();
  await core.definitions.publish(spec('subAgents: [a]'), { reactivate: true });
  const reducer = new Reducer(core);
  const take = (queue = 'reducer.inputs') => store.take(queue);
  const settle = (runId, outcome) =>
    reducer.reduce({ runId, input: { type: 'settle', ...firstTurn(runId), outcome } });
  return {
    ...store,
    core,
    reducer,
    take,
    settle,
    view: async (id) => viewRun(await core.runs.load(id)),
    async delegate() {
      await reducer.starts.start(start('r'));
      await settle('r', turn([{ name: 'agent__a', args: { prompt: 'Help.' } }]));
      return take();
    },
    /** Makes every input of one type fail until the returned function is called. */
    breakInput(type) {
      const apply = core.runs.apply.bind(core.runs);
      const spy =
        type === 'leave'
          ? vi.spyOn(core.conversations, 'leave').mockRejectedValue(BROKEN)
          : vi
              .spyOn(core.runs, 'apply')
              .mockImplementation((id, input, rest) =>
                input.type === type ? Promise.reject(BROKEN) : apply(id, input, rest),
              );
      return () => spy.mockRestore();
    },
  };
}

/** Whether a delivery of the job is done, comes back, or becomes a dead letter. */
function fateOf(service, job, deliveries) {
  const delivery = { ...job, deliveries };
  return service.handle(delivery, new AbortController().signal).then(
    () => 'done',
    (error) => (isHopeless(error, delivery) ? 'dead letter' : 'comes back'),
  );
}

/** Each gives a job that the run `r` waits for. */
const INPUTS = [
  [
    'a wake-up',
    'wake',
    async ({ reducer, settle, core }) => {
      await reducer.starts.start(start('r'));
      await settle('r', { ok: false, error: { code: 'LLM_ERROR', message: 'Busy.' }, retry: 'transient' });
      return core.jobs.wake(firstTurn('r'));
    },
  ],
  ["a child's start", 'start', ({ delegate }) => delegate()],
  [
    "a child's result",
    'settle',
    async ({ reducer, delegate, settle, take }) => {
      await reducer.handle(await delegate());
      await settle('r~t1c1', turn([]));
      return take();
    },
  ],
  [
    'a cancel',
    'cancel',
    async ({ reducer, core }) => {
      await reducer.starts.start(start('r'));
      return core.jobs.input('r.cancel', { runId: 'r', input: { type: 'cancel' } });
    },
  ],
  [
    "a conversation's turn",
    'settle',
    async ({ reducer, take }) => {
      await reducer.starts.start(start('r', { conversationId: 'chat' }));
      return take();
    },
  ],
  [
    'the leave of the run ahead',
    'leave',
    async ({ reducer, core, take }) => {
      for (const id of ['ahead', 'r']) await reducer.starts.start(start(id, { conversationId: 'chat' }));
      await reducer.handle(await take());
      await core.runs.apply('ahead', { type: 'cancel' });
      return take();
    },
  ],
];

describe.each(INPUTS)('%s that keeps failing', (_, type, prepare) => {
  test('comes back however often, and is an incident until it works', async () => {
    const world = await setUp();
    const { reducer, view, core } = world;
    const job = await prepare(world);
    const mend = world.breakInput(type);

    expect([await fateOf(reducer, job, 3), (await view('r')).incident]).toEqual(['comes back', undefined]);
    for (const deliveries of [4, 10, 1000]) expect(await fateOf(reducer, job, deliveries)).toBe('comes back');
    expect((await view('r')).incident).toMatchObject({
      code: 'INPUT_STALLED',
      message: expect.stringContaining('Broken.'),
    });
    const { events } = await core.runs.history('r');
    expect(events.filter((event) => event.type === 'run.stalled')).toHaveLength(1);

    mend();
    expect(await fateOf(reducer, job, 1001)).toBe('done');
    if (type === 'leave') await reducer.handle(await world.take());
    expect((await view('r')).incident).toBeUndefined();
  });
});

test('a stalled run is listed among the incidents, and a retry of it is not refused', async () => {
  const world = await setUp();
  const job = await world.delegate();
  world.breakInput('start');
  await fateOf(world.reducer, job, 4);
  world.core.reducer.connect(world.reducer);
  const api = new RunsApi(world.core);

  expect((await api.list({ limit: 10, incident: true })).items).toMatchObject([{ id: 'r' }]);
  expect((await api.retry('r', 'ann')).incident.effectId).toBe('t1c1');
});

test('an input that fails becomes a dead letter once its run has ended', async () => {
  const { reducer, core, breakInput } = await setUp();
  await reducer.starts.start(start('r'));
  await core.runs.apply('r', { type: 'cancel' });
  breakInput('wake');
  expect(await fateOf(reducer, await core.jobs.wake(firstTurn('r')), 10)).toBe('dead letter');
});

test('an outage is no incident, however long it lasts', async () => {
  const { reducer, core, delegate, view } = await setUp();
  const job = await delegate();
  vi.spyOn(core.admissions, 'admit').mockRejectedValue(new Unavailable('Away.'));
  expect([await fateOf(reducer, job, 50), (await view('r')).incident]).toEqual(['comes back', undefined]);
});

test("a worker's result is kept while its run cannot be read", async () => {
  const { reducer, core, broker } = await setUp();
  await reducer.starts.start(start('r'));
  for (const method of ['read', 'commit']) vi.spyOn(broker.journal, method).mockRejectedValue(BROKEN);
  expect(await fateOf(reducer, await core.jobs.settle(firstTurn('r'), turn([])), 10)).toBe('comes back');
});

test('a cancel from a caller on NATS is kept too', async () => {
  const { reducer, core, breakInput, view } = await setUp();
  await reducer.starts.start(start('r'));
  breakInput('cancel');
  const job = { subject: cancelSubject('agent:run'), body: jsonBytes({ id: 'r' }), sequence: 1 };
  expect(await fateOf(new Intake(core, { intake: { name: 'intake' } }, reducer.starts), job, 10)).toBe(
    'comes back',
  );
  expect((await view('r')).incident.code).toBe('INPUT_STALLED');
});

test('an entry that the relay cannot hand on is an incident until it can', async () => {
  const { reducer, core, view } = await setUp();
  await reducer.starts.start(start('r'));
  const relay = new Relay(core, {});
  const job = { log: 'run.r', dispatches: vi.fn().mockRejectedValueOnce(BROKEN).mockResolvedValue([]) };
  expect([await fateOf(relay, job, 4), (await view('r')).incident.code]).toEqual([
    'comes back',
    'INPUT_STALLED',
  ]);
  expect([await fateOf(relay, job, 5), (await view('r')).incident]).toEqual(['done', undefined]);
});

test('an accepted start that can never be admitted ends as a failed run', async () => {
  const { reducer, core, view } = await setUp();
  vi.spyOn(core.admissions, 'admit').mockRejectedValue(BROKEN);
  const job = await core.jobs.input('r.start', { runId: 'r', input: { type: 'start', start: start('r') } });
  expect([await fateOf(reducer, job, 9), await fateOf(reducer, job, 10)]).toEqual(['comes back', 'done']);
  expect(await view('r')).toMatchObject({ status: 'failed', error: { code: 'START_FAILED' } });
});

test("a call's job that keeps failing is an incident, and the call is tried again later", async () => {
  const { reducer, core, take, view } = await setUp();
  await reducer.starts.start(start('r'));
  core.reducer.connect(reducer);
  const worker = new Worker(core, { queues: [], slots: 1, mustNotRepeat: () => Promise.reject(BROKEN) });
  const job = await take('model.openai');

  expect([await fateOf(worker, job, 3), await fateOf(worker, job, 4)]).toEqual(['comes back', 'done']);
  expect((await view('r')).incident).toMatchObject({ code: 'CALL_JOB_FAILED', retryAt: expect.any(String) });
});

test('an entry of the journal is never copied to the dead letters, even if its job cannot be read', async () => {
  const { core, broker } = await setUp();
  const lease = {
    job: { body: Uint8Array.of(255), deliveries: 10 },
    ack: vi.fn(),
    release: vi.fn(),
    extend() {},
  };
  const leases = [lease];
  const idle = broker.queues.source('model.idle');
  const source = {
    name: 'model.openai',
    pull: (max, signal) => (leases.length > 0 ? leases.splice(0) : idle.pull(max, signal)),
  };
  broker.relay = { directSource: () => source };
  const worker = new Worker(core, { queues: ['model.openai'], slots: 2 });
  const consumer = new Consumer(core, worker.feed, (job, signal) => worker.handle(job, signal));
  onTestFinished(() => consumer.stop(0));

  await expect.poll(() => lease.release).toHaveBeenCalled();
  expect([await broker.deadLetters.count(), lease.ack.mock.calls]).toEqual([0, []]);
});
