import { describe, expect, test } from 'vitest';
import {
  calling,
  delegate,
  DONE,
  mail,
  onBothStores,
  pay,
  shop,
  toolError,
  useWorld,
  type World,
} from '../world.fixture.ts';

const GATED = {
  allowedToolNamespaces: ['shop', 'pay', 'mail'],
  approvalNamespaces: ['pay'],
  approvalMode: 'before',
};
const ask = (question, options?) => ({ name: 'pawl__ask', args: { question, options } });

/** Each item as `role: text`, with its calls. */
const lines = ({ items }) =>
  items.map(({ role, text, waiting, calls = [] }) =>
    [`${role}:`, text, waiting && '(waiting)', ...calls.map(({ tool, status }) => `[${tool} ${status}]`)]
      .filter(Boolean)
      .join(' '),
  );

/** A conversation with an agent of its own. */
async function chatWith(world: World, fields, script) {
  const id = await world.agent(fields, script);
  const read = (query?) => world.pawl.conversations.get(id, query);
  return {
    id,
    read,
    say: (prompt, rest?) => world.begin(id, { conversationId: id, input: { prompt }, ...rest }),
    shows: (expected) => expect.poll(async () => lines(await read())).toEqual(expected),
  };
}

onBothStores('reading a conversation', (world) => {
  /** Calls a tool if the prompt is `work`, and otherwise repeats the last message. */
  const worker = ({ messages }) => {
    const { role, text } = messages.at(-1);
    if (text === 'fail') return { status: 400 };
    if (text === 'work') return calling(shop('work'));
    return role === 'user' ? { text: `Re ${text}` } : DONE;
  };
  const working = async () => {
    const chat = await chatWith(world, GATED, worker);
    const release = world.hold('work');
    const first = await chat.say('work');
    await expect.poll(() => world.tags).toEqual(['work']);
    return { ...chat, first, release };
  };

  test('it has the prompts, the turns, and how each call stands', async () => {
    world.handlers.set('bad', toolError('NO_STOCK'));
    world.handlers.set('lost', () => Promise.reject(new Error('The connection broke.')));
    const { id, say, read, shows } = await chatWith(world, GATED, [
      { text: 'Looking.', ...calling(shop('good'), shop('bad')) },
      calling(pay('9'), mail('lost')),
      DONE,
    ]);
    const run = await say('Refund me.', { context: { customer: 'ada' } });
    const [approval] = await world.tasks(run);
    const { items, ...rest } = await read();
    expect(rest).toEqual({ id, ref: `${id}@1`, context: { customer: 'ada' }, next: null });
    expect(items).toMatchObject([
      { id: run.id, runId: run.id, role: 'user', text: 'Refund me.', at: run.createdAt, by: 'local' },
      {
        runId: run.id,
        role: 'assistant',
        text: 'Looking.',
        calls: [
          { id: 't1c1', tool: 'shop:do', args: { tag: 'good' }, status: 'completed', result: 'did good' },
          { args: { tag: 'bad' }, status: 'failed', error: { code: 'NO_STOCK' } },
        ],
      },
      { calls: [{ tool: 'pay:send', status: 'waiting', taskId: approval.id }, { status: 'waiting' }] },
    ]);

    await world.pawl.tasks.approve(approval.id, { args: { tag: '5' } });
    await expect.poll(() => world.tags).toContain('lost');
    const [doubt] = await world.tasks(run);
    expect((await read()).items[2].calls).toMatchObject([
      { args: { tag: '5' }, status: 'completed' },
      { status: 'waiting', taskId: doubt.id },
    ]);
    await world.pawl.runs.cancel(run.id);
    await shows([
      'user: Refund me.',
      'assistant: Looking. [shop:do completed] [shop:do failed]',
      'assistant: [pay:send completed] [mail:post unknown]',
      'system: The run was cancelled.',
    ]);
  });

  test("Pawl's notes to the model are nobody's words, and a run without an answer says how it ended", async () => {
    const outputSchema = { type: 'object', required: ['a'] };
    const turns = [{ text: '{}' }, { text: '{"a":1}' }, calling(pay('9'), shop('next')), { text: '{"a":2}' }];
    const { say, read } = await chatWith(world, { ...GATED, outputSchema }, () => turns.shift());
    await world.end(await say('one'));
    const second = await say('two');
    await world.pawl.tasks.reject((await world.tasks(second))[0].id, { comment: 'No.' });
    await world.end(await say('three'));

    const page = await read();
    expect(lines(page)).toEqual([
      'user: one',
      'assistant: {}',
      'assistant: {"a":1}',
      'user: two',
      'assistant: [pay:send rejected] [shop:do cancelled]',
      'system: The run failed: local rejected the call to pay:send: No.',
      'user: three',
      'assistant: {"a":2}',
    ]);
    expect(page.items[5]).toMatchObject({
      runId: second.id,
      ending: { status: 'failed', error: { code: 'AGENT_REJECTED' } },
    });
  });

  test('a message in line is shown as waiting, a joined one once, and a skipped one never', async () => {
    const { say, read, shows, first, release } = await working();
    await say('later', { id: `${first.id}-later` });
    await say('also', { id: `${first.id}-also`, whenBusy: 'join' });
    await say('again', { whenBusy: 'skip' });
    await world.pawl.runs.cancel((await say('never mind')).id);
    const withdrawn = ['user: never mind', 'system: The run was cancelled.'];
    await shows([
      'user: work',
      'assistant: [shop:do running]',
      'user: also',
      'user: later (waiting)',
      ...withdrawn,
    ]);

    release();
    await world.end({ id: `${first.id}-later` });
    const page = await read();
    expect(lines(page)).toEqual([
      'user: work',
      'assistant: [shop:do completed]',
      'user: also',
      'assistant: Re also',
      'user: later',
      'assistant: Re later',
      ...withdrawn,
    ]);
    expect(page.items[2]).toMatchObject({ runId: `${first.id}-also`, answeredBy: first.id });
  });

  test('an interrupted run names the message that ended it', async () => {
    const { say, read, release } = await working();
    const correction = await say('stop', { whenBusy: 'interrupt' });
    release();
    await world.end(correction);
    expect((await read()).items.slice(2)).toMatchObject([
      { role: 'system', ending: { status: 'cancelled', interruptedBy: correction.id } },
      { role: 'user', text: 'stop', runId: correction.id },
      { role: 'assistant', text: 'Re stop' },
    ]);
  });

  test.each(['the agent', 'a sub-agent'])(
    'the questions of %s have their answers, from a message or a task',
    async (who) => {
      const asking = [
        { askUser: true },
        [calling(ask('Which order?', ['7', '8'])), calling(ask('Why?')), DONE],
      ] as const;
      const child = who === 'a sub-agent' && (await world.agent(...asking));
      const { say, read } = await (child
        ? chatWith(world, { subAgents: [child] }, [calling(delegate(child)), DONE])
        : chatWith(world, ...asking));
      const spoken = async () => (await read()).items.filter(({ calls }) => !calls);
      const run = await say('Refund me.');
      const [which] = await world.tasks(run);
      expect((await spoken())[1].question).toEqual({ taskId: which.id, open: true, options: ['7', '8'] });

      await say('7', { id: `${run.id}-answer` });
      await expect.poll(spoken).toHaveLength(4);
      const { taskId } = (await spoken())[3].question;
      await world.pawl.tasks.reply(taskId, { value: 'It broke.' });
      await world.end(run);
      expect(await spoken()).toMatchObject([
        { role: 'user', text: 'Refund me.' },
        { role: 'assistant', text: 'Which order?', runId: run.id, question: { open: false } },
        { role: 'user', text: '7', runId: `${run.id}-answer`, answeredBy: run.id, replyTo: which.id },
        { role: 'assistant', text: 'Why?', question: { open: false } },
        { role: 'user', text: 'It broke.', runId: run.id, replyTo: taskId },
        { role: 'assistant', text: 'Done.' },
      ]);
    },
  );

  test('a cursor holds while runs are added, or erased from the end', async () => {
    const { id, say, read } = await chatWith(world, {}, worker);
    const runs = [];
    for (const prompt of ['a', 'b', 'c']) runs.push(await world.end(await say(prompt)));
    const [oldest, newest] = [await read({ limit: 5 }), await read({ limit: 3, from: 'end' })];
    expect(lines(oldest).at(-1)).toBe('user: c');
    expect(lines(newest)).toEqual(['assistant: Re b', 'user: c', 'assistant: Re c']);

    await world.pawl.runs.delete(runs[2].id, { waitSeconds: 30 });
    await world.end(await say('d'));
    expect(lines(await read({ cursor: oldest.next }))).toEqual(['user: d', 'assistant: Re d']);
    const earlier = await read({ cursor: newest.next, limit: 3 });
    expect([lines(earlier), earlier.next]).toEqual([['user: a', 'assistant: Re a', 'user: b'], null]);

    await world.pawl.conversations.delete(id, { waitSeconds: 30 });
    await expect(read()).rejects.toMatchObject({ code: 'CONVERSATION_NOT_FOUND' });
    await say('anew');
    await expect(read({ cursor: oldest.next })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });

  test.each(['start', 'end'])(
    'paging from the %s gives each message once, though the line moves between pages',
    async (from) => {
      const script = [calling(shop('work')), calling(ask('Sure?')), DONE];
      const { say, read } = await chatWith(world, { ...GATED, askUser: true }, script);
      const release = world.hold('work');
      await say('work');
      await expect.poll(() => world.tags).toEqual(['work']);
      await say('yes');
      const last = await say('bye');
      const page = await read({ from, limit: from === 'start' ? 3 : 2 });
      expect(lines(page)).toContain('user: yes (waiting)');

      release();
      await world.end(last);
      const rest = await read({ cursor: page.next });
      const answers = ['assistant: Sure?', 'assistant: Done.'];
      expect(lines(rest)).toEqual(
        from === 'start'
          ? [...answers, 'user: bye', 'assistant: Done.']
          : ['user: work', 'assistant: [shop:do completed]', ...answers],
      );
    },
  );
});

describe('reading a conversation (dbos)', () => {
  const world = useWorld('dbos');

  test.each([
    [true, 'assistant: Looking. [shop:do completed]'],
    [false, 'assistant: [shop:do completed]'],
  ])(
    'with auditTurns %s, the words before a call follow the history, and the answer shows',
    async (auditTurns, turn) => {
      const script = [{ text: 'Looking.', ...calling(shop('a')) }, DONE];
      const { say, read } = await chatWith(world, { ...GATED, auditTurns }, script);
      await world.end(await say('one'));
      await world.end(await say('two'));
      expect(lines(await read())).toEqual([
        'user: one',
        turn,
        'assistant: Done.',
        'user: two',
        'assistant: Done.',
      ]);
    },
  );
});
