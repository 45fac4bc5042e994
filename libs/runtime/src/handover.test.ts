import { expect, onTestFinished, test, vi } from 'vitest';
import { FIRST, openStore, spec, start } from './core.fixture.ts';
import { Reducer } from './services/reducer.ts';
import { Worker } from './services/worker.ts';

const ANSWER = { ok: true, value: { text: 'Hi.', calls: [], raw: null, finishReason: 'stop' } };
const BUSY = { ok: false, error: { code: 'MODEL_FAILED', message: 'Busy.' }, retry: 'transient' };
const NEVER = new AbortController().signal;
const RESULT = ['reducer.inputs', 'r.t1.1.settle'];

/** A process with a reducer and a worker, whose run has asked for its first call. */
async function together() {
  const store = openStore();
  const core = store.process();
  await core.definitions.publish(spec(), { reactivate: true });
  const reducer = new Reducer(core);
  const now = vi.spyOn(core.clock, 'now').mockReturnValue(Date.now());
  onTestFinished(() => now.mockRestore());
  await reducer.start(start('r'), FIRST);
  const execute = vi.fn(async () => ANSWER);
  return {
    store,
    core,
    reducer,
    execute,
    job: await store.take('model.openai'),
    pass: (ms) => now.mockReturnValue(core.clock.now() + ms),
    handle: (job, on = core) => new Worker(on, { queues: [], slots: 1, execute }).handle(job, NEVER),
  };
}

test('a worker beside a reducer records its result, and neither looks in the queue nor uses it', async () => {
  const { store, core, job, handle } = await together();
  const holds = vi.spyOn(store.broker.queues, 'holds');
  await handle(job);

  expect(holds).not.toHaveBeenCalled();
  expect(await store.broker.queues.holds(...RESULT)).toBe(false);
  expect((await core.runs.load('r')).end.type).toBe('run.completed');
});

test.each([
  ['is old enough to have a copy', ({ pass }) => pass(250), 1],
  ['was asked for at a time that is yet to come', ({ pass }) => pass(-1), 1],
  ['may have been given up on', ({ core }) => core.handover.heardAbort(), 1],
  ['was delivered before', () => undefined, 2],
])('a job that %s is looked up, and not run if it has a result', async (_, change, deliveries) => {
  const world = await together();
  const { store, job, handle, execute } = world;
  await handle(job, store.process());
  change(world);
  await handle({ ...job, deliveries });
  expect(execute).toHaveBeenCalledOnce();
});

test('the result of a call that its run has given up on takes the queue', async () => {
  const { store, job, handle, execute } = await together();
  execute.mockImplementation(async () => {
    await store.process().runs.apply('r', { type: 'cancel' }, FIRST);
    return ANSWER;
  });
  await handle(job);
  expect(await store.broker.queues.holds(...RESULT)).toBe(true);
});

const ENDED = expect.objectContaining({ topic: 'ended.r' });
const RETRY_TIMER = { kind: 'timer', key: expect.stringContaining('r.t1.'), dueAt: expect.any(Number) };

test.each([
  ['a failure', 'the next taker', { outcome: BUSY, deliveries: 2, follows: RETRY_TIMER }],
  ['an answer', 'the next taker', { outcome: ANSWER, deliveries: 2, follows: ENDED }],
  ['an answer', 'a stalled earlier taker', { outcome: ANSWER, deliveries: 1, follows: ENDED }],
])(
  'after a crash just past the append of %s, %s has the rest dispatched',
  async (_what, _who, { outcome, deliveries, follows }) => {
    const { store, core, reducer, job, handle, execute } = await together();
    const { id: effectId, attempt } = (await core.runs.load('r')).pending.find(
      ({ kind }) => kind === 'model',
    );
    const input = { type: 'settle', effectId, attempt, outcome };
    await expect(store.process({ diesAfterAppend: true }).runs.apply('r', input, FIRST)).rejects.toThrow(
      'died',
    );

    await handle({ ...job, deliveries }, store.process());
    const dispatch = vi.spyOn(store.broker, 'dispatch');
    await reducer.handle(await store.take('reducer.inputs'));

    expect(execute).not.toHaveBeenCalled();
    expect(dispatch.mock.calls.flat(2)).toContainEqual(follows);
  },
);

test('the result of a retry takes the queue, since recording it recalls its job', async () => {
  const { store, core, job, handle, execute } = await together();
  execute.mockResolvedValueOnce(BUSY);
  await handle(job);
  await new Reducer(core).handle(await store.take('reducer.inputs'));
  await core.runs.apply('r', { type: 'wake', effectId: 't1', attempt: 1 }, FIRST);
  await handle(await store.take('model.openai'));
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.2.settle')).toBe(true);
});

test('a call that its run withdraws needs no repair', async () => {
  const { store, core, job, execute } = await together();
  const worker = new Worker(core, { queues: [], slots: 1, execute });
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  void worker.watchAborts(watching.signal);
  execute.mockImplementation(async (_call, _run, { signal }) => {
    await store.process().runs.apply('r', { type: 'cancel' }, FIRST);
    await vi.waitUntil(() => signal.aborted);
    throw signal.reason;
  });
  await worker.handle(job, NEVER);
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.1.repair.1')).toBe(false);
});

test('a reducer that looks back across a snapshot leaves the job of a call that has ended since', async () => {
  const { core, job, handle } = await together();
  const before = await core.runs.load('r');
  await handle(job);
  const now = { ...(await core.runs.load('r')), snapshotSeq: before.seq };
  const withdrawals = await core.outbox.withdrawals(now, before);
  expect(withdrawals.filter(({ kind }) => kind !== 'timer')).toEqual([]);
});
