import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Reducer } from './reducer.ts';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { QUIET_LOGS } from '../../../runtime/src/journal/fold-cache.ts';

const ANSWER = { ok: true, value: { text: 'Hi.', calls: [], raw: null, finishReason: 'stop' } };

async function setUp() {
  const store = openStore();
  const writer = store.process();
  await writer.definitions.publish(spec(), { reactivate: true });
  const reducer = new Reducer(writer);
  async function settleModel(id, outcome) {
    const { id: effectId } = (await writer.runs.load(id)).pending.find(({ kind }) => kind === 'model');
    await writer.runs.apply(id, { type: 'settle', effectId, attempt: 1, outcome });
  }
  /** Adds a run to a conversation. `meanwhile` is called while the run waits for its model. */
  async function say(conversationId, n, meanwhile?) {
    const id = `${conversationId}-${n}`;
    await reducer.starts.start(start(id, { conversationId, input: { agentRef: 'a', prompt: `${n}` } }));
    await reducer.handle(await store.take('reducer.inputs'));
    await meanwhile?.(id);
    await settleModel(id, ANSWER);
    await reducer.handle(await store.take('reducer.inputs'));
  }
  return { ...store, say, settleModel };
}

async function promptsBefore(core, id) {
  const messages = await core.transcripts.before(await core.runs.load(id));
  return messages.filter(({ role }) => role === 'user').map(({ text }) => Number(text));
}

const upTo = (length) => Array.from({ length }, (_, n) => n);

test('a process that is new to a conversation of 500 runs loads it in a few round trips', async () => {
  const { say, process, broker } = await setUp();
  for (const n of upTo(501)) await say('chat', n);

  // All reads that are asked for in one turn of the event loop are answered together.
  let roundTrips = 0;
  let underWay;
  const read = broker.journal.read.bind(broker.journal);
  vi.spyOn(broker.journal, 'read').mockImplementation(async (...args) => {
    await (underWay ??= setImmediate().then(() => ([underWay, roundTrips] = [undefined, roundTrips + 1])));
    return read(...args);
  });

  expect(await promptsBefore(process(), 'chat-500')).toEqual(upTo(500));
  expect(roundTrips).toBeLessThanOrEqual(6);
});

test('each message of twenty conversations costs the same reads, however many runs have ended', async () => {
  const { say, process, broker } = await setUp();
  const worker = process();
  const read = vi.spyOn(broker.journal, 'read');
  let most = 0;
  for (const n of upTo(QUIET_LOGS / 20 + 5)) {
    for (const chat of upTo(20)) {
      await say(`chat${chat}`, n, async (id) => {
        read.mockClear();
        expect(await promptsBefore(worker, id)).toEqual(upTo(n));
        most = Math.max(most, read.mock.calls.length);
      });
    }
  }
  expect(most).toBe(2);
});

test('a worker that has missed some runs of a conversation reads only those', async () => {
  const { say, process, broker } = await setUp();
  const worker = process();
  for (const n of upTo(30)) await say('chat', n);
  await promptsBefore(worker, 'chat-25');

  const read = vi.spyOn(broker.journal, 'read');
  expect(await promptsBefore(worker, 'chat-29')).toEqual(upTo(29));
  const runs = read.mock.calls.map(([log]) => log).filter((log) => log.startsWith('run.'));
  expect(runs.sort()).toEqual([25, 26, 27, 28, 29].map((n) => `run.chat-${n}`));
});

test('a process that is new to a conversation reads little beyond its last compaction', async () => {
  const { say, settleModel, process, broker } = await setUp();
  const compaction = { transcript: { before: [{ role: 'user', text: '-1' }], promptNumber: 181, after: [] } };
  const compact = (id) => settleModel(id, { ok: true, value: { compaction } });
  for (const n of upTo(95)) await say('chat', n, n === 90 ? compact : undefined);

  const read = vi.spyOn(broker.journal, 'read');
  expect(await promptsBefore(process(), 'chat-94')).toEqual([-1, 90, 91, 92, 93]);
  expect(read.mock.calls.length).toBeLessThan(40);
});
