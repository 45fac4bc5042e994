import { createToolbox } from '@pawl/connectors';
import { expect, test } from 'vitest';
import { Reducer } from './reducer.ts';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { changedTopic } from '../../../runtime/src/runs/outbox.ts';
import { PreCallCheck } from '../../../runtime/src/calls/pre-call-check.ts';

const PAY = { description: 'Pays.', input: { type: 'object' }, run: async () => 'paid' };
const TURN = { text: '', calls: [{ name: 'shop__pay', args: {} }], raw: null, finishReason: 'stop' };

/** A run that waits for one call of shop:pay, and a worker's check of it. */
async function waitingForCall() {
  const store = openStore();
  const [core, worker] = [store.process(), store.process()];
  const toolbox = createToolbox([{ namespace: 'shop', operations: { pay: PAY } }]);
  await core.registry.register('shop', toolbox.capabilities('shop'));
  await core.definitions.publish(spec('allowedToolNamespaces: [shop]'), { reactivate: true });
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  await core.runs.apply('r', {
    type: 'settle',
    effectId: 't1',
    attempt: 1,
    outcome: { ok: true, value: TURN },
  });

  const check = new PreCallCheck(worker, worker.reducer, { runId: 'r', effectId: 't1c1', attempt: 1 });
  return { store, core, reducer, check };
}

test('a claim that was lost with its queue is sent again', async () => {
  const { store, reducer, check } = await waitingForCall();
  const claimed = check.claim(new AbortController().signal);
  await store.take('reducer.inputs');
  await store.broker.dispatch([{ kind: 'signal', topic: changedTopic('r') }]);
  await reducer.handle(await store.take('reducer.inputs'));

  expect((await claimed).pending).toContainEqual(
    expect.objectContaining({ id: 't1c1', claimedBy: expect.any(String) }),
  );
});

test('a worker whose claim is queued keeps its job through a pause that comes and goes', async () => {
  const { store, core, reducer, check } = await waitingForCall();
  const claimed = check.claim(new AbortController().signal);
  const claim = await store.take('reducer.inputs');
  await core.pauses.place({ target: 'shop', by: 'ops' });
  expect(await check.waitingRun()).toBeDefined();
  await core.pauses.lift('shop', 'ops');
  await reducer.handle(claim);
  expect(await claimed).toBeDefined();
});

test('a claim that overtakes the pause of its call opens a task, since the job is gone', async () => {
  const { core } = await waitingForCall();
  const attempt = { effectId: 't1c1', attempt: 1 };
  await core.runs.apply('r', { type: 'claim-call', ...attempt, by: 'a worker that died' });
  const { events } = await core.runs.apply('r', {
    type: 'pause-call',
    ...attempt,
    pause: { target: 'shop' },
  });
  expect(events.map(({ type }) => type)).toEqual(['call.doubted', 'task.opened']);
});
