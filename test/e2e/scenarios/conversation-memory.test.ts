import { describe, expect, test } from 'vitest';
import {
  calling,
  delegate,
  DONE,
  hanging,
  mail,
  onEveryHost,
  pay,
  shop,
  useWorld,
} from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay', 'mail'] };
const AGAIN = 'Again, please.';

onEveryHost('what a conversation remembers of a run that gave no answer', (world) => {
  /** Takes these turns in its first run, and answers the next message. It reasons, so the provider checks the prefix. */
  const agentOf = (fields, turns) =>
    world.agent({ ...TOOLS, ...fields }, (seen) => {
      if (seen.messages.at(-1).text === AGAIN) return DONE;
      const turn = turns[seen.messages.filter(({ role }) => role === 'assistant').length];
      return typeof turn === 'function' ? turn(seen) : { reasoning: 'Hm.', ...turn };
    });
  const begin = (agent, prompt = 'Pay me.') =>
    world.begin(agent, { conversationId: agent, input: { prompt } });

  /** What the model is shown when the customer writes again. */
  async function remembered(agent) {
    expect((await world.end(await begin(agent, AGAIN))).status).toBe('completed');
    const { messages } = world.requests(agent).at(-1);
    return { prompt: messages[0].text, results: world.results(agent), note: messages.at(-2).text };
  }

  test('a payment, and the cancel that followed it', async () => {
    const agent = await agentOf({}, [calling(pay('a')), hanging]);
    const run = await begin(agent);
    await expect.poll(() => world.requests(agent)).toHaveLength(2);
    await world.pawl.runs.cancel(run.id);

    expect(await remembered(agent)).toEqual({
      prompt: 'Pay me.',
      results: ['did a'],
      note: expect.stringContaining('was cancelled'),
    });
  });

  test('a payment, and the failure that followed it', async () => {
    const agent = await agentOf({ maxIterations: 1 }, [calling(pay('a'))]);
    await world.end(await begin(agent));
    expect(await remembered(agent)).toMatchObject({
      results: ['did a'],
      note: expect.stringContaining('AGENT_MAX_ITERATIONS'),
    });
  });

  test('which call ran, which was rejected and why, and which was never made', async () => {
    const agent = await agentOf({ approvalNamespaces: ['pay'] }, [calling(shop('a'), pay('b'), shop('c'))]);
    const run = await begin(agent);
    const [task] = await world.tasks(run);
    await expect.poll(() => world.events(run, 'tool.completed')).toHaveLength(1);
    await world.pawl.tasks.reject(task.id, { comment: 'Too much.' });

    expect(await remembered(agent)).toMatchObject({
      results: ['did a', expect.stringContaining('TOOL_NOT_RUN'), expect.stringContaining('TOOL_NOT_RUN')],
      note: expect.stringContaining('rejected the call to pay:send: Too much.'),
    });
  });

  test('a call that was in flight, which the cancelled run names too', async () => {
    const agent = await agentOf({}, [calling(mail('a'))]);
    const release = world.hold('a');
    const run = await begin(agent);
    await expect.poll(() => world.tags).toEqual(['a']);
    const { warnings } = await world.pawl.runs.cancel(run.id);
    release();

    expect(warnings).toEqual([expect.stringMatching(/^TOOL_OUTCOME_UNKNOWN: .*mail:post.*\{"tag":"a"\}/)]);
    expect((await remembered(agent)).results).toEqual([expect.stringContaining('may have taken effect')]);
  });

  test('the calls of a sub-agent that was cancelled with it', async () => {
    const child = await world.agent(TOOLS, [calling(pay('a'), mail('b'))]);
    const agent = await agentOf({ subAgents: [child] }, [calling(delegate(child))]);
    const release = world.hold('b');
    const run = await begin(agent);
    await expect.poll(() => world.tags).toEqual(['a', 'b']);
    const { warnings } = await world.pawl.runs.cancel(run.id);
    release();

    expect(warnings).toEqual([expect.stringContaining('mail:post')]);
    expect(JSON.parse((await remembered(agent)).results[0]).calls).toMatchObject([
      { tool: 'pay:send', args: '{"tag":"a"}', outcome: 'completed', result: '"did a"' },
      { tool: 'mail:post', outcome: 'unknown' },
    ]);
  });

  test('what a spawned child did, although nobody had awaited it', async () => {
    const spawn = { name: 'subagent__spawn', args: { instruction: 'Settle it.' } };
    const agent = await world.agent({ allowedToolNamespaces: ['pay', 'subagent'] }, (seen) => {
      const { messages } = seen;
      if (messages.at(-1).text === AGAIN) return DONE;
      if (messages[0].text === 'Settle it.')
        return messages.length === 1 ? calling(pay('a')) : { text: 'Paid a.' };
      return messages.length === 1 ? calling(spawn) : hanging(seen);
    });
    const run = await begin(agent);
    await expect.poll(() => world.events(run, 'child.completed')).toHaveLength(1);
    await world.pawl.runs.cancel(run.id);

    expect((await remembered(agent)).note).toContain('Paid a.');
  });

  test("a parent's model hears what a sub-agent did before it failed", async () => {
    const child = await world.agent({ ...TOOLS, maxIterations: 1 }, [calling(pay('a'))]);
    const agent = await world.agent({ subAgents: [child] }, [calling(delegate(child)), DONE]);
    await world.run(agent);
    expect(JSON.parse(world.results(agent)[0])).toMatchObject({
      error: { code: 'AGENT_MAX_ITERATIONS' },
      calls: [{ tool: 'pay:send', outcome: 'completed' }],
    });
  });

  test('only the beginning of a prompt that the provider refused, so that the conversation goes on', async () => {
    const agent = await world.agent({}, ({ messages }) =>
      messages.some(({ text }) => text?.length > 10_000) ? { status: 400 } : DONE,
    );
    expect((await world.end(await begin(agent, 'word '.repeat(10_000)))).status).toBe('failed');
    expect((await remembered(agent)).prompt).toMatch(/^word .*characters left out\]$/s);
  });
});

describe('each provider accepts the transcript of', () => {
  const world = useWorld('embedded');

  test.each(
    ['anthropic', 'openai', 'gemini'].flatMap((provider) =>
      [
        ['paused', { text: 'Wait.', stop: 'paused' }],
        ['refused', { text: '', stop: 'refused' }],
        ['cut short', { text: 'I wi', stop: 'truncated' }],
        ['cut short in a call', { calls: [pay('b', { rawArgs: '{"ta' })], stop: 'truncated' }],
        ['malformed', calling(pay('b', { rawArgs: '{"tag":' }))],
        ['empty', { text: '' }],
      ]
        .filter(([how]) => how !== 'paused' || provider !== 'openai')
        .map(([how, turn]) => [provider, how, turn]),
    ),
  )('a payment before a last turn of %s that was %s', async (provider, _, turn) => {
    const agent = await world.agent({ ...TOOLS, provider, maxIterations: 2 }, ({ messages }) => {
      if (messages.at(-1).text?.endsWith(AGAIN)) return DONE;
      return { reasoning: 'Hm.', ...(messages.length === 1 ? calling(pay('a')) : turn) };
    });
    await world.run(agent, { conversationId: agent });
    const next = await world.run(agent, { conversationId: agent, input: { prompt: AGAIN } });
    expect(next.status).toBe('completed');
    expect(world.results(agent)[0]).toContain('did a');
  });
});
