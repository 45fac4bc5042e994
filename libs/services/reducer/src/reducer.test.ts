import { EMPTY_LOG } from '@pawl/ports';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { Reducer } from './reducer.ts';

async function published(fields?) {
  const store = openStore();
  await store.process().definitions.publish(spec(fields), { reactivate: true });
  return store;
}

const turn = (calls) => ({
  type: 'settle',
  effectId: 't1',
  attempt: 1,
  outcome: { ok: true, value: { text: 'Hi.', calls, raw: null, finishReason: 'stop' } },
});

test('an input that comes again decides nothing, and sends nothing again', async () => {
  const store = await published();
  await new Reducer(store.process()).starts.start(start('r'));
  await store.take('model.openai');
  const core = store.process();
  const waits = vi.spyOn(core.clock, 'after');
  onTestFinished(() => waits.mockRestore());

  expect(await new Reducer(core).starts.start(start('r'))).toMatchObject({ repeated: true });
  expect([await store.broker.queues.holds('model.openai', 'r.t1.1'), waits.mock.calls]).toEqual([false, []]);
});

test('a stale cache cannot make an input look stale', async () => {
  const store = await published();
  const [stale, other] = [store.process(), store.process()];
  await new Reducer(stale).starts.start(start('r'));
  await other.runs.apply('r', turn([{ name: 'unknown', args: {} }]));

  await stale.runs.apply('r', { ...turn([]), effectId: 't2' });
  expect((await other.runs.load('r')).end.type).toBe('run.completed');
});

test('two reducers that take the same result record it once', async () => {
  const store = await published();
  await new Reducer(store.process()).starts.start(start('r'));
  const updates = await Promise.all([1, 2].map(() => store.process().runs.apply('r', turn([]))));
  expect(updates.filter(({ events }) => events.length > 0)).toHaveLength(1);
});

test("a child whose start is overtaken by its parent's cancel never runs, even if an append of it is still on its way", async () => {
  const store = await published('subAgents: [a]');
  const core = store.process();
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  await core.runs.apply('r', turn([{ name: 'agent__a', args: { prompt: 'Help.' } }]));
  await core.runs.apply('r', { type: 'cancel' });

  const [childStart, childCancel] = [await store.take('reducer.inputs'), await store.take('reducer.inputs')];
  for (const job of [childCancel, childStart]) await reducer.handle(job);
  expect(await core.runs.load('r~t1c1')).toMatchObject({ seq: 2, end: { type: 'run.cancelled' } });
  expect(await store.broker.journal.commit('run.r~t1c1', EMPTY_LOG, Uint8Array.of(1), [])).toBeUndefined();
});

test('the start of a child whose parent has expired records nothing', async () => {
  const core = (await published()).process();
  const parent = { runId: 'r', effectId: 't1c1', rootId: 'r', depth: 1, revision: 1 };
  const input = { type: 'start', start: start('r~t1c1', { parent }) };
  const { body } = await core.jobs.input('r~t1c1.start', { runId: 'r~t1c1', input });
  await new Reducer(core).handle({ body, deliveries: 1 });
  expect(await core.runs.load('r~t1c1')).toBeUndefined();
});

test('a child that its parent gave up on does not report to it', async () => {
  const store = await published('subAgents: [a]');
  const core = store.process();
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  await core.runs.apply('r', turn([{ name: 'agent__a', args: { prompt: 'Help.' } }]));
  await reducer.handle(await store.take('reducer.inputs'));
  await core.runs.apply('r', { type: 'cancel' });
  await reducer.handle(await store.take('reducer.inputs'));

  expect((await core.runs.load('r~t1c1')).end.type).toBe('run.cancelled');
  expect(await store.broker.queues.holds('reducer.inputs', 'r.t1c1.1.settle')).toBe(false);
});

test('a refused start founds no conversation', async () => {
  const core = (await published()).process();
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  expect((await reducer.starts.start(start('r', { conversationId: 'c' }))).refusal.code).toBe(
    'RUN_ID_CONFLICT',
  );
  expect(await core.conversations.founding('c')).toBeUndefined();
});

test('a result that cannot be read raises an incident on its way to the dead letters', async () => {
  const core = (await published()).process();
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  const { body } = await core.jobs.settle(
    { runId: 'r', effectId: 't1', attempt: 1 },
    { ok: true, value: 'abc' },
  );
  const damaged = Buffer.from(Buffer.from(body).toString('latin1').replace('"abc"', '{abc}'), 'latin1');

  await expect(reducer.handle({ body: damaged, deliveries: 1 })).rejects.toMatchObject({
    name: 'Unreadable',
  });
  expect((await core.runs.load('r')).pending).toMatchObject([{ incident: { code: 'RESULT_UNUSABLE' } }]);
});

test('a result that its machine cannot take does so too, once it has had its chances', async () => {
  const core = (await published()).process();
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  const { body } = await core.jobs.settle(
    { runId: 'r', effectId: 't1', attempt: 1 },
    { ok: true, value: {} },
  );
  const incidents = [];
  for (const deliveries of [9, 10]) {
    await expect(reducer.handle({ body, deliveries })).rejects.toThrow(TypeError);
    incidents.push((await core.runs.load('r')).pending[0].incident?.code);
  }
  expect(incidents).toEqual([undefined, 'RESULT_UNUSABLE']);
});
