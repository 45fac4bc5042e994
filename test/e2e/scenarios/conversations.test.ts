import { expect, test } from 'vitest';
import { calling, DONE, onEveryHost, shop } from '../world.fixture.ts';

const said = ({ messages }) => messages.filter(({ role }) => role === 'user').map(({ text }) => text);

onEveryHost('conversations', (world) => {
  /** Calls the tool with the prompt as its tag, then answers. It reasons, so the provider checks the prefix. */
  const script = ({ messages }) => {
    const { role, text } = messages.at(-1);
    if (text === 'fail') return { status: 400 };
    return { reasoning: 'Hm.', ...(role === 'user' ? calling(shop(text)) : DONE) };
  };
  const talker = (fields = {}, instruction?) =>
    world.agent({ allowedToolNamespaces: ['shop'], ...fields }, script, instruction);
  const say = (agent, conversationId, prompt, rest?) =>
    world.begin(agent, { conversationId, input: { prompt }, ...rest });

  test("a later run continues the transcript, with the conversation's context and fresh budgets", async () => {
    const agent = await talker({ maxIterations: 2, maxTotalTokens: 20 }, 'Serve ${context.customer}.');
    await world.end(await say(agent, agent, 'one', { context: { customer: 'ada' } }));
    const second = await world.end(await say(agent, agent, 'two'));

    expect(second).toMatchObject({ status: 'completed', usage: { inputTokens: 20 } });
    const last = world.requests(agent).at(-1);
    expect([last.system, said(last), world.results(agent)]).toEqual([
      'Serve ada.',
      ['one', 'two'],
      ['did one', 'did two'],
    ]);
    expect(world.calls.map(({ context }) => context.customer)).toEqual(['ada', 'ada']);
  });

  test('each run takes the current version or the one it names, and renders it from its own inputs', async () => {
    const agent = await talker({}, 'Limit ${limit}.');
    const send = async (ref, prompt, limit) =>
      world.end(await say(ref, agent, prompt, { input: { prompt, limit } }));
    await send(agent, 'one', 10);
    await talker({ name: agent }, 'New limit ${limit}.');
    const runs = [await send(agent, 'two', 20), await send(`${agent}@1`, 'three', 30)];

    expect(runs).toMatchObject([
      { status: 'completed', ref: `${agent}@2` },
      { status: 'completed', ref: `${agent}@1` },
    ]);
    const requests = world.requests(agent);
    expect([...new Set(requests.map(({ system }) => system))]).toEqual([
      'Limit 10.',
      'New limit 20.',
      'Limit 30.',
    ]);
    expect(said(requests.at(-1))).toEqual(['one', 'two', 'three']);
  });

  test('a gate that is added holds the calls of a conversation that began without it', async () => {
    const agent = await talker();
    await world.end(await say(agent, agent, 'one'));
    await talker({ name: agent, approvalNamespaces: ['shop'] });
    const [task] = await world.tasks(await say(agent, agent, 'two'));
    expect([task.call.args, world.tags]).toEqual([{ tag: 'two' }, ['one']]);
  });

  test('runs go one at a time and in order, past those that failed or were cancelled', async () => {
    const agent = await talker();
    const release = world.hold('one');
    const runs = [];
    for (const prompt of ['one', 'fail', 'dropped', 'two', 'three'])
      runs.push(await say(agent, agent, prompt));

    expect(await world.pawl.runs.get(runs[3].id)).toMatchObject({
      status: 'waiting',
      waitingOn: { resources: [`conversation:${agent}`] },
    });
    await world.pawl.runs.cancel(runs[2].id);
    release();
    const ended = await Promise.all(runs.map((run) => world.end(run)));

    expect(ended.map(({ status }) => status)).toEqual([
      'completed',
      'failed',
      'cancelled',
      'completed',
      'completed',
    ]);
    expect(said(world.requests(agent).at(-1))).toEqual(['one', 'fail', 'two', 'three']);
  });

  test('a first run that cannot start does not fix the conversation', async () => {
    const agent = await talker();
    expect((await world.end(await say('nobody', agent, 'one'))).status).toBe('failed');
    expect((await world.end(await say(agent, agent, 'two'))).status).toBe('completed');
  });

  test('a start with another agent or another context is refused, and makes no run', async () => {
    const [agent, other] = [await talker(), await talker()];
    await world.end(await say(agent, agent, 'one', { context: { customer: 'ada' } }));
    const conflict = { code: 'CONVERSATION_CONFLICT', status: 409 };

    await expect(say(other, agent, 'two', { id: `${agent}-2` })).rejects.toMatchObject(conflict);
    await expect(say(agent, agent, 'two', { context: { customer: 'eve' } })).rejects.toMatchObject(conflict);
    await expect(world.pawl.runs.get(`${agent}-2`)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
    expect(world.tags).toEqual(['one']);
  });

  test('of first runs that race with different contexts, one is served', async () => {
    const agent = await talker();
    const outcomes = await Promise.all(
      ['ada', 'bob', 'eve'].map((customer) =>
        say(agent, agent, customer, { context: { customer } })
          .then((run) => world.end(run))
          .then(
            ({ error, status }) => error?.code ?? status,
            ({ code }) => code,
          ),
      ),
    );
    expect(outcomes.sort()).toEqual(['CONVERSATION_CONFLICT', 'CONVERSATION_CONFLICT', 'completed']);
    expect(world.calls.map(({ args, context }) => args.tag === context.customer)).toEqual([true]);
  });
});
