import { expect, test, vi } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { Recovery } from './recovery.ts';
import { Reducer } from './reducer.ts';

const CHILD = 'first~t1c1';
const LOSS = { through: Infinity, affects: () => true, isRecovered: async () => false, markRecovered() {} };

/** A conversation whose first run has its turn. Its jobs are delivered by hand. */
async function openConversation() {
  const { process, take, broker } = openStore();
  const core = process();
  const helper = { ...spec(), ref: 'b', source: '---\nname: b\naskUser: true\n---\n' };
  for (const each of [helper, spec('subAgents: [b]')])
    await core.definitions.publish(each, { reactivate: true });
  const reducer = new Reducer(core);
  const say = (id, whenBusy?, by = reducer) =>
    by.starts.start(start(id, { conversationId: 'chat', whenBusy }));
  const work = async (handle = (job) => reducer.handle(job)) => {
    while ((await broker.queues.backlogs(['reducer.inputs'])).get('reducer.inputs')?.oldestAt !== undefined)
      await handle(await take('reducer.inputs'));
  };
  const call = async (runId, name, args) => {
    const value = { text: '', calls: [{ name, args }], raw: null, finishReason: 'stop' };
    await core.runs.apply(runId, {
      type: 'settle',
      effectId: 't1',
      attempt: 1,
      outcome: { ok: true, value },
    });
    await work();
  };
  /** Runs `first` just before the first input that is chosen is applied. */
  const before = (isChosen, first) => {
    const apply = core.runs.apply.bind(core.runs);
    const spy = vi.spyOn(core.runs, 'apply').mockImplementation(async (id, input, options) => {
      if (isChosen(id, input)) {
        spy.mockRestore();
        await first();
      }
      return apply(id, input, options);
    });
  };
  await say('first');
  await work();
  await call('first', 'agent__b', { prompt: 'Find out.' });
  return {
    core,
    say,
    work,
    before,
    ask: () => call(CHILD, 'pawl__ask', { question: 'Which?' }),
    crashBefore: (isChosen) => before(isChosen, () => Promise.reject(new Error('Crashed.'))),
    /** What became of messages, in the run and in its sub-agent. */
    async takings() {
      const histories = await Promise.all(['first', CHILD].map((id) => core.runs.history(id)));
      const types = histories.flatMap(({ events }) => events.map(({ type }) => type));
      return types.filter((type) => /^(message\.(joined|replied)|run\.interrupted)$/.test(type));
    },
  };
}

const isSkip = (_, { whenBusy }) => whenBusy === 'skip';

test.each(['queue', 'join', 'interrupt'])(
  'a message with %s that answered a sub-agent does nothing more, though its reducer crashed',
  async (whenBusy) => {
    const { core, say, ask, crashBefore, takings } = await openConversation();
    await ask();
    crashBefore(isSkip);
    await expect(say('answer', whenBusy)).rejects.toThrow('Crashed.');
    await say('answer', whenBusy);

    expect(await takings()).toEqual(['message.replied']);
    expect((await core.runs.load('answer')).answeredBy).toBe('first');
  },
);

test('a message that answered a sub-agent gets no turn, though the run ended before it heard of that', async () => {
  const { core, say, ask, work, crashBefore } = await openConversation();
  await ask();
  crashBefore(isSkip);
  await expect(say('answer')).rejects.toThrow('Crashed.');
  await core.runs.apply('first', { type: 'cancel' });
  await work();

  expect(await core.runs.load('answer')).toMatchObject({
    answeredBy: 'first',
    end: { type: 'run.cancelled' },
  });
});

test('a message goes one way when one reducer would join it to the run, and another sees a question', async () => {
  const { say, ask, before, crashBefore, takings } = await openConversation();
  before(
    (_, { type }) => type === 'message',
    async () => {
      crashBefore(isSkip);
      await expect(ask()).rejects.toThrow('Crashed.');
    },
  );
  await say('answer', 'join');

  expect(await takings()).toEqual(['message.replied']);
});

test("a message does what it would have done, if a sub-agent's question closes on its way there", async () => {
  const { core, say, ask, before, takings } = await openConversation();
  await ask();
  before(
    (id) => id === CHILD,
    () => core.runs.apply(CHILD, { type: 'cancel' }),
  );
  await say('late', 'join');

  expect(await takings()).toEqual(['message.joined']);
});

test('a start learns which run took it, though its reducer crashed before saying so', async () => {
  const { core, say, crashBefore } = await openConversation();
  crashBefore((_, { type }) => type === 'merge');
  await expect(say('more', 'join')).rejects.toThrow('Crashed.');
  await say('more', 'join');

  expect((await core.runs.load('more')).answeredBy).toBe('first');
});

test('an interruption is made after the job that was to offer it was lost with the queue', async () => {
  const { core, say, work, crashBefore } = await openConversation();
  crashBefore((_, { type }) => type === 'interrupt');
  await expect(say('stop', 'interrupt')).rejects.toThrow('Crashed.');
  await new Recovery(core, LOSS).run();
  await work();

  expect((await core.runs.load('first')).interruption).toMatchObject({ runId: 'stop' });
});

test('each skip of a flood loads as many runs as the one before it, and all end with the run', async () => {
  const { core, say, work } = await openConversation();
  const load = vi.spyOn(core.runs, 'load');
  const loads = [];
  for (let count = 0; count < 40; count++) {
    load.mockClear();
    await say(`alert${count}`, 'skip');
    loads.push(load.mock.calls.length);
  }
  await core.runs.apply('first', { type: 'cancel' });
  await work();

  expect(new Set(loads.slice(1)).size).toBe(1);
  expect(await core.conversations.line('chat')).toEqual([]);
});
