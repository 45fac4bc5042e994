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

  test("a later run continues the transcript, with the first run's context and spec and fresh budgets", async () => {
    const limits = { maxIterations: 2, maxTotalTokens: 20 };
    const agent = await talker(limits, 'Serve ${context.customer}.');
    await world.end(await say(agent, agent, 'one', { context: { customer: 'ada' } }));
    await talker({ ...limits, name: agent }, 'Something new.');
    const second = await world.end(await say(agent, agent, 'two', { context: { customer: 'eve' } }));

    expect(second).toMatchObject({ status: 'completed', ref: `${agent}@1`, usage: { inputTokens: 20 } });
    expect(second.warnings).toEqual([expect.stringContaining('context was not used')]);
    const last = world.requests(agent).at(-1);
    expect([last.system, said(last), world.results(agent)]).toEqual([
      'Serve ada.',
      ['one', 'two'],
      ['did one', 'did two'],
    ]);
    expect(world.calls.map(({ context }) => context.customer)).toEqual(['ada', 'ada']);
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
    expect(said(world.requests(agent).at(-1))).toEqual(['one', 'two', 'three']);
  });

  test('a first run that cannot start does not fix the conversation', async () => {
    const agent = await talker();
    expect((await world.end(await say('nobody', agent, 'one'))).status).toBe('failed');
    expect((await world.end(await say(agent, agent, 'two'))).status).toBe('completed');
  });

  test('a run that names another agent is warned that the conversation keeps its own', async () => {
    const [agent, other] = [await talker(), await talker()];
    await say(agent, agent, 'one');
    expect(await world.end(await say(other, agent, 'two'))).toMatchObject({
      ref: `${agent}@1`,
      warnings: [expect.stringContaining('agentRef was not used')],
    });
  });
});
