import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { deadlineOf } from '@pawl/kernel';
import { expect, test, vi } from 'vitest';
import { Reducer } from './reducer.ts';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { Worker } from '../../../runtime/src/calls/worker.ts';

const ANSWER = { ok: true, value: { text: 'Hi.', calls: [], raw: null, finishReason: 'stop' } };
const NEVER = new AbortController().signal;

async function withJob(execute = vi.fn(async () => ANSWER), fields = '') {
  const store = openStore();
  const core = store.process();
  await core.definitions.publish(spec(fields), { reactivate: true });
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  return {
    store,
    core,
    execute,
    job: await store.take('model.openai'),
    worker: () => new Worker(store.process(), { queues: [], slots: 1, execute }),
    reduce: async () => reducer.handle(await store.take('reducer.inputs')),
  };
}

test('a job that comes again is not run again, whether its result is still queued or already recorded', async () => {
  const { job, worker, reduce, execute } = await withJob();
  await worker().handle(job, NEVER);
  await worker().handle(job, NEVER);
  await reduce();
  await worker().handle(job, NEVER);
  expect(execute).toHaveBeenCalledOnce();
});

test('a job that comes again to the worker that is running it is not run twice', async () => {
  const { job, worker, execute } = await withJob();
  const same = worker();
  await Promise.all([same.handle(job, NEVER), same.handle(job, NEVER)]);
  expect(execute).toHaveBeenCalledOnce();
});

test.each([
  ['came to it a second time', 2, 0],
  ['took it half a lease to get ready', 1, 15_000],
])(
  'a call that is answered elsewhere while its worker gets ready is not made, if the job %s',
  async (_, deliveries, readyMs) => {
    const { store, job, worker, execute: rival } = await withJob();
    const core = store.process();
    const made = vi.fn(() => ANSWER);
    const execute = async (_call, _run, { signal, confirm }) => {
      await worker().handle(job, NEVER);
      const later = vi.spyOn(core.clock, 'now').mockReturnValue(Date.now() + readyMs);
      await confirm().finally(() => later.mockRestore());
      signal.throwIfAborted();
      return made();
    };
    await new Worker(core, { queues: [], slots: 1, execute }).handle({ ...job, deliveries }, NEVER);

    expect(rival).toHaveBeenCalledOnce();
    expect(made).not.toHaveBeenCalled();
  },
);

test.each([
  [1, 1],
  [2, 2],
])(
  'delivery %i of a job that nobody else answers makes its call, after %i looks',
  async (deliveries, looks) => {
    const { store, job, worker } = await withJob(async (_call, _run, { signal, confirm }) => {
      await confirm();
      signal.throwIfAborted();
      return ANSWER;
    });
    const holds = vi.spyOn(store.broker.queues, 'holds');
    await worker().handle({ ...job, deliveries }, NEVER);

    expect(holds).toHaveBeenCalledTimes(looks);
    expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.1.settle')).toBe(true);
  },
);

test('a call that is aborted by a shutdown reports nothing, and fails its job', async () => {
  const stopping = new AbortController();
  const { store, job, worker } = await withJob(async (_call, _run, { signal }) => {
    stopping.abort();
    signal.throwIfAborted();
  });
  await expect(worker().handle(job, stopping.signal)).rejects.toThrow('aborted');
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.1.settle')).toBe(false);
});

test('no call is made after the deadline, even if no timer has fired', async () => {
  const { core, job, worker, execute } = await withJob(undefined, 'deadlineSeconds: 0.001');
  const deadline = deadlineOf(await core.runs.load('r'));
  await vi.waitUntil(() => Date.now() >= deadline);
  await worker().handle(job, NEVER);
  expect(execute).not.toHaveBeenCalled();
});

/** A delivery whose worker stops in the middle of the call. */
async function crashDuring(store, job, deliveries) {
  const stopping = new AbortController();
  const execute = async (_call, _run, { signal }) => {
    stopping.abort();
    signal.throwIfAborted();
  };
  const worker = new Worker(store.process(), { queues: [], slots: 1, execute });
  await expect(worker.handle({ ...job, deliveries }, stopping.signal)).rejects.toThrow('aborted');
}

test('a call that four workers began without a result waits for a retry instead of killing a fifth', async () => {
  const { store, core, job, worker, reduce, execute } = await withJob();
  for (const deliveries of [1, 2, 3, 4]) await crashDuring(store, job, deliveries);
  await worker().handle({ ...job, deliveries: 5 }, NEVER);
  await reduce();
  expect(execute).not.toHaveBeenCalled();
  expect((await core.runs.history('r')).events.at(-1)).toMatchObject({
    type: 'call.deferred',
    data: { error: { code: 'WORKER_LOST' } },
  });
});

test('a call that never began is made, however often its job was delivered', async () => {
  const { job, worker, execute } = await withJob();
  await worker().handle({ ...job, deliveries: 9 }, NEVER);
  expect(execute).toHaveBeenCalledOnce();
});

test('a call that only shared its workers with one that kills them is not blamed', async () => {
  const { store, core, job: culprit } = await withJob();
  await new Reducer(core).starts.start(start('bystander'));
  const bystander = await store.take('model.openai');
  for (const job of [culprit, bystander])
    for (const deliveries of [2, 3]) await crashDuring(store, job, deliveries);

  // The fourth worker has both jobs in hand when the culprit ends it.
  const dying = new AbortController();
  const begun = [];
  const execute = async ({ runId }) => {
    begun.push(runId);
    await setTimeout(50);
    dying.abort();
    return new Promise(() => {});
  };
  const last = new Worker(store.process(), { queues: [], slots: 2, execute });
  for (const job of [culprit, bystander]) void last.handle({ ...job, deliveries: 4 }, NEVER);
  await once(dying.signal, 'abort');
  expect(begun).toEqual(['r']);

  const made = vi.fn(async () => ANSWER);
  const next = new Worker(store.process(), { queues: [], slots: 2, execute: made });
  for (const job of [culprit, bystander]) await next.handle({ ...job, deliveries: 5 }, NEVER);
  expect(made.mock.calls.map(([{ runId }]) => runId)).toEqual(['bystander']);
});

test.each([
  ['a success', ANSWER, 'run.completed'],
  [
    'a fault',
    { ok: false, error: { code: 'LLM_ERROR', message: 'Busy.' }, retry: 'transient' },
    'call.deferred',
  ],
])('a worker beside a reducer appends %s itself', async (_, outcome, event) => {
  const { store, core, job } = await withJob();
  core.reducer.connect(new Reducer(core));
  await new Worker(core, { queues: [], slots: 1, execute: async () => outcome }).handle(job, NEVER);

  expect((await core.runs.history('r')).events.at(-1).type).toBe(event);
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.1.settle')).toBe(false);
});

test('a result that it cannot append is queued', async () => {
  const { store, core, job } = await withJob();
  core.reducer.connect(new Reducer(core));
  vi.spyOn(store.broker.journal, 'commit').mockRejectedValueOnce(new Error('timeout'));
  await new Worker(core, { queues: [], slots: 1, execute: async () => ANSWER }).handle(job, NEVER);
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1.1.settle')).toBe(true);
});
