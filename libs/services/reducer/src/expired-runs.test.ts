import { EMPTY_LOG } from '@pawl/ports';
import { expect, test, vi } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { retire } from '../../timer/src/retention/retire.ts';
import { Reducer } from './reducer.ts';

/** Two processes: one writes and expires runs behind the back of the other. */
async function twoProcesses() {
  const store = openStore();
  const [writer, reader] = [store.process(), store.process()];
  await writer.definitions.publish(spec(), { reactivate: true });
  const { journal } = store.broker;
  return {
    reader,
    /** Runs one exchange in a conversation that is named after its prompt. */
    async converse(id, prompt) {
      const reducer = new Reducer(writer);
      await reducer.starts.start(start(id, { conversationId: prompt, input: { agentRef: 'a', prompt } }));
      await reducer.handle(await store.take('reducer.inputs'));
      const value = { text: 'Hi.', calls: [], raw: null, finishReason: 'stop' };
      await writer.runs.apply(id, {
        type: 'settle',
        effectId: 't1',
        attempt: 1,
        outcome: { ok: true, value },
      });
      await reducer.handle(await store.take('reducer.inputs'));
    },
    async finish(id, prompt = 'Go.') {
      await new Reducer(writer).starts.start(start(id, { input: { agentRef: 'a', prompt } }));
      await writer.runs.apply(id, { type: 'cancel' });
    },
    expire: async (id) => retire(writer, `run.${id}`, (await journal.read(`run.${id}`, EMPTY_LOG)).head),
  };
}

test('a process that has cached a finished run sees it expire, and sees the run that takes its id', async () => {
  const { reader, finish, expire } = await twoProcesses();
  for (const id of ['gone', 'reused']) {
    await finish(id, 'old');
    await reader.runs.load(id);
    await expire(id);
  }
  await finish('reused', 'new');

  expect(await reader.runs.load('gone')).toBeUndefined();
  expect((await reader.runs.load('reused')).start.input.prompt).toBe('new');
});

test('a conversation whose ids have expired and been used again has its new transcript', async () => {
  const { reader, converse, expire } = await twoProcesses();
  for (const prompt of ['old', 'new']) {
    for (const id of ['first', 'second', 'third']) await converse(id, prompt);
    const messages = await reader.transcripts.before(await reader.runs.load('third'));
    expect(messages.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual([prompt, prompt]);
    for (const id of ['first', 'second', 'third']) await expire(id);
  }
});

test('a run that expires while its large values are fetched is not found', async () => {
  const { reader, finish, expire } = await twoProcesses();
  await finish('r', 'x'.repeat(100_000));
  const { blobs } = reader.broker;
  const get = vi.spyOn(blobs, 'get').mockImplementationOnce((key) => expire('r').then(() => blobs.get(key)));

  expect(await reader.runs.load('r')).toBeUndefined();
  expect(get).toHaveBeenCalled();
});

test("a history that is being followed does not go on into a new run's", async () => {
  const { reader, finish, expire } = await twoProcesses();
  await finish('r');
  const { next } = await reader.runs.history('r');
  await expire('r');
  await finish('r');
  await expect(reader.runs.history('r', next)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
});
