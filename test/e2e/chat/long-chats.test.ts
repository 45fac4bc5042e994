import { sampleFile, samplePhoto } from '@pawl/fake-providers';
import { describe, expect, test } from 'vitest';
import { calling, DONE, ONE_HOST, pay, shop, useWorld } from '../world.fixture.ts';
import { ask, AUTH, Chat, GATED, halting } from './chat.fixture.ts';

const world = useWorld(ONE_HOST, () => ({ auth: AUTH }));

const CHATTER = 'Well, well. '.repeat(300);
const TOO_LONG = { status: 400, body: { error: { message: 'prompt is too long' } } };
const FORMATS = [
  ['anthropic', {}],
  ['openai', { api: 'responses' }],
  ['openai', { api: 'chat' }],
  ['gemini', {}],
];

const isSummary = ({ system }) => system.startsWith('You summarise');
const recall = (args) => calling({ name: 'pawl__recall', args });
const load = (name, file?) => calling({ name: 'pawl__skill', args: { name, file } });
const asUpload = ({ mediaType, data, name }) => ({
  type: 'file',
  mediaType,
  filename: name,
  url: `data:${mediaType};base64,${data}`,
});

/** A chat whose model reasons and takes `turns` in order. `refuse` may answer a request in its place. */
async function open(fields, refuse = () => undefined) {
  const turns = [];
  const agent = await world.agent(
    { maxIterations: 10, ...fields },
    async (seen) =>
      (await refuse(seen)) ??
      (isSummary(seen) ? { text: 'They talked.' } : { reasoning: 'Hm.', ...(turns.shift() ?? DONE) }),
  );
  const chat = new Chat(world.pawl.url, agent);
  const last = () => world.requests(agent).at(-1);
  const say = async (text, ...files) => {
    await chat.sendMessage({ text, files: files.map(asUpload) });
    expect(chat.error).toBeUndefined();
    return { id: chat.lastMessage.metadata.runId };
  };
  return {
    agent,
    chat,
    turns,
    last,
    say,
    async talkUntilSummarised() {
      const summaries = () => world.requests(agent).filter(isSummary).length;
      for (const before = summaries(); summaries() === before;) await say(CHATTER);
    },
    filesSeen: () =>
      last()
        .messages.flatMap((message) => message.results ?? message)
        .flatMap(({ files = [] }) => files.map(({ data }) => data)),
    read: async () => (await world.as('carl').conversations.get(chat.id, { limit: 200 })).items,
  };
}

describe('after a compaction', () => {
  test('a turn streams and resumes, and the history has every message and no summary', async () => {
    const { agent, chat, turns, say, read } = await open({ contextTokens: 1000 });
    await say(CHATTER);
    const turn = halting('On Friday.');
    turns.push(turn.turn);
    const sent = say('When?');
    await chat.shows('On Fr');
    const reloaded = new Chat(world.pawl.url, agent, { id: chat.id });
    const resumed = reloaded.resumeStream();
    await reloaded.shows('On Fr');
    turn.goOn();
    const [run] = await Promise.all([sent, resumed]);

    expect(await world.events(run, 'agent.compacted')).toHaveLength(1);
    for (const each of [chat, reloaded]) expect(each.shown.at(-1)).toEqual(['assistant', 'On Friday.']);
    expect((await read()).map(({ text }) => text)).toEqual([CHATTER, 'Done.', 'When?', 'On Friday.']);
  });

  test('the model reads a message that joined while the summary was written', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const { agent, chat, say, last, read } = await open({ contextTokens: 1000 }, (seen) =>
      isSummary(seen) ? released : undefined,
    );
    await say(CHATTER);
    const first = chat.sendMessage({ text: 'To Berlin.' });
    await expect.poll(() => isSummary(last())).toBe(true);
    const other = new Chat(world.pawl.url, agent, { id: chat.id });
    const second = other.sendMessage({ text: 'No, Paris.' });
    await expect.poll(async () => (await read()).at(-1).answeredBy).toBeDefined();
    release();
    await Promise.all([first, second]);

    expect(last().messages.at(-1).text).toContain('No, Paris.');
    expect([chat.shown.at(-1), other.shown.at(-1)]).toEqual([['assistant'], ['assistant', 'Done.']]);
    expect((await read()).slice(2).map(({ text }) => text)).toEqual(['To Berlin.', 'No, Paris.', 'Done.']);
  });

  test.each(FORMATS)(
    "%s %j is shown a recalled photo, a skill's image and a photo that answers, and so is a fork",
    async (provider, fields) => {
      const [sent, logo, answer] = ['sent.png', 'logo.png', 'answer.png'].map((name) => samplePhoto(name));
      const source = '---\nname: style\ndescription: How we write.\n---\nSee logo.png.';
      await world.pawl.publish({ file: 'SKILL.md', source, files: { 'logo.png': logo } });
      const spec = { provider, ...fields, contextTokens: 14_000, askUser: true, skills: ['style'] };
      const { chat, turns, say, talkUntilSummarised, filesSeen, read } = await open(spec);
      await say('Look.', sent);
      await talkUntilSummarised();
      expect(filesSeen()).toEqual([]);

      turns.push(recall({ ref: '1' }), load('style', 'logo.png'), calling(ask('Another?')));
      await say('Look again.');
      expect(chat.calls.map(({ output }) => output)).toEqual([null, null, undefined]);
      const run = await say('Here.', answer);
      const all = [sent.data, logo.data, answer.data];
      expect(filesSeen()).toEqual(all);
      expect((await read()).flatMap(({ files = [] }) => files)).toEqual([sent, answer]);

      const events = await world.pawl.runs.events(run.id);
      const { seq } = events.findLast(({ type }) => type === 'model.requested');
      const fork = await world.end(await world.pawl.runs.fork(run.id, { at: seq }));
      expect([fork.status, filesSeen()]).toEqual(['completed', all]);
    },
  );

  test('a file that was refused is not sent again, and the good one stays', async () => {
    const [good, broken] = [samplePhoto(), sampleFile('broken.png', 'image/png', 'No image.'.repeat(99))];
    const spec = { allowedToolNamespaces: ['shop'], contextTokens: 8000, maxIterations: 20 };
    const { agent, turns, say, filesSeen } = await open(spec);
    turns.push(...[...'abcdefghij'].map((tag) => ({ text: CHATTER, calls: [shop(tag)] })));
    await say('Look.', good, broken);

    const rejections = world.provider.rejections.splice(0);
    expect(world.requests(agent).filter(isSummary).length).toBeGreaterThan(1);
    expect([rejections.length, filesSeen()]).toEqual([1, [good.data]]);
  });

  test.each([
    [400, 'gemma3 does not support tools'],
    [500, 'tools param requires --jinja flag'],
  ])('an agent without tools goes on at a server that answers them with %i', async (status, message) => {
    const { agent, say, talkUntilSummarised } = await open(
      { provider: 'openai', api: 'chat' },
      ({ tools, messages }) => {
        if (tools.length > 0) return { status, body: { error: { message } } };
        return JSON.stringify(messages).length > 12_000 ? TOO_LONG : undefined;
      },
    );
    await talkUntilSummarised();
    await say('Thanks.');
    await say('Bye.');
    expect(world.requests(agent).filter(({ tools }) => tools.length > 0)).toHaveLength(1);
  });
});

describe('a fork', () => {
  test('that waits on a question is answered apart from its source, and out of its conversation', async () => {
    const { turns, say, read, last } = await open({ askUser: true });
    turns.push(calling(ask('Which?')));
    const run = await say('Order it.');
    const { seq } = (await world.pawl.runs.events(run.id)).find(({ type }) => type === 'task.opened');
    const fork = await world.pawl.runs.fork(run.id, { at: seq });
    const [task] = await world.tasks(fork);
    expect((await world.as('carl').tasks.list()).items.map(({ runId }) => runId)).toEqual([run.id]);
    expect((await world.pawl.tasks.list()).items.map(({ runId }) => runId)).toEqual([fork.id]);
    await expect(world.as('carl').tasks.get(task.id)).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });

    await world.pawl.tasks.reply(task.id, { value: 'The jug.' });
    expect((await world.end(fork)).status).toBe('completed');
    await say('The pot.');
    expect(last().messages.at(-1).results[0].content).toBe('The pot.');
    expect((await read()).map(({ text }) => text)).toEqual(['Order it.', 'Which?', 'The pot.', 'Done.']);
  });

  test('reads a message that had joined its source', async () => {
    const { agent, chat, turns, last } = await open(GATED);
    turns.push(calling(pay('a')));
    const start = (prompt) =>
      world.begin(agent, { conversationId: chat.id, whenBusy: 'join', input: { prompt } });
    const run = await start('Pay.');
    await world.tasks(run);
    await start('Hurry.');
    const { seq } = (await world.pawl.runs.events(run.id)).find(({ type }) => type === 'message.joined');
    const fork = await world.pawl.runs.fork(run.id, { at: seq });
    await world.pawl.tasks.reject((await world.tasks(fork))[0].id);

    expect((await world.end(fork)).status).toBe('completed');
    expect(last().messages.at(-1).text).toBe('Hurry.');
    await world.pawl.runs.cancel(run.id);
  });
});

test('another caller can neither answer, join, interrupt nor read a conversation', async () => {
  const { agent, chat, turns, say, read } = await open({ name: 'desk', askUser: true });
  turns.push(calling(ask('Which?')));
  const run = await say('Order it.');
  const [task] = await world.tasks(run);

  for (const token of ['dora', 'acme']) {
    for (const whenBusy of ['queue', 'join', 'interrupt', 'skip']) {
      const other = new Chat(world.pawl.url, agent, { token, id: chat.id, body: { whenBusy } });
      await other.sendMessage({ text: 'Mine.' });
      expect(other.problem.code).toBe('FORBIDDEN');
    }
    const { conversations, tasks } = world.as(token);
    await expect(conversations.get(chat.id)).rejects.toMatchObject({ code: 'CONVERSATION_NOT_FOUND' });
    await expect(tasks.reply(task.id, { value: 'Mine.' })).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
  }
  expect(await read()).toMatchObject([{ text: 'Order it.' }, { question: { open: true } }]);
});
