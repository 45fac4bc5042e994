import { traceOf, traceUnder } from '@pawl/kernel';
import { decodeCallJob } from '@pawl/protocol';
import { expect, test } from 'vitest';
import { wire } from '../../../protocol/src/wire.ts';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { attemptKey } from '../../../runtime/src/jobs/jobs.ts';
import { Reducer } from './reducer.ts';
import { Relay } from './relay.ts';

const CALLER = { traceparent: `00-${'5e'.repeat(16)}-${'7a'.repeat(8)}-01`, tracestate: 'shop=1' };
const TURN = { text: '', calls: [{ name: 'kit:do', args: {} }], raw: null, finishReason: 'tool_calls' };

/** A run whose call an external worker has taken, and a way to relay the entry of that call once more. */
async function withExternalCall() {
  const { process, take, broker } = openStore();
  const core = process({ settings: { externalTools: { kit: {} } } });
  await core.registry.register('kit', [{ name: 'kit:do', description: 'Does.', schema: {} }], [], {
    kind: 'external',
  });
  await core.definitions.publish(spec('allowedToolNamespaces: [kit]'));
  const reducer = new Reducer(core);
  const reduce = async () => reducer.handle(await take('reducer.inputs'));
  await reducer.starts.start(start('r', { trace: traceUnder(CALLER) }));
  await core.reducer.report(await decodeCallJob(core.values, (await take('model.openai')).body), {
    ok: true,
    value: TURN,
  });
  await reduce();

  const { body } = await take('tool.kit');
  const call = await decodeCallJob(core.values, body);
  const key = attemptKey(call);
  async function isRelayed() {
    const dispatches = async () => [{ kind: 'job', queue: 'tool.kit', key, body }];
    await new Relay(core, { source: {} }).handle({ body, deliveries: 1, dispatches });
    return broker.queues.holds('tool.kit', key);
  }
  return { core, body, call, reduce, isRelayed };
}

test("an external worker's job names the run's span in its caller's trace", async () => {
  const { core, body } = await withExternalCall();
  const job = wire.CallJob.decode(body);
  expect(job).toMatchObject(traceOf((await core.runs.load('r')).start));
  expect(job).toMatchObject({ traceparent: expect.stringContaining('5e'.repeat(16)), tracestate: 'shop=1' });
});

test('hands on the job of an external call that the run waits for', async () => {
  const { isRelayed } = await withExternalCall();
  expect(await isRelayed()).toBe(true);
});

test('sends an external worker no second job, whether the result is queued or recorded', async () => {
  const { core, call, reduce, isRelayed } = await withExternalCall();
  await core.reducer.report(call, { ok: true, value: 'Done.' });
  expect(await isRelayed()).toBe(false);
  await reduce();
  expect(await isRelayed()).toBe(false);
});

test('sends an external worker no job for a run that was cancelled before the relay came to it', async () => {
  const { core, isRelayed } = await withExternalCall();
  await core.runs.apply('r', { type: 'cancel' });
  expect(await isRelayed()).toBe(false);
});
