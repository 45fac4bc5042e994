import { describe, expect, test } from 'vitest';
import { call, caseFile } from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { calling, delegate, DONE, onEveryHost, pay, shop, useWorld } from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay'], maxIterations: 30 };
const TOO_LONG = { status: 400, body: { error: { message: 'prompt is too long' } } };
const CHATTER = 'Well, well. '.repeat(100);

const recall = (args) => calling({ name: 'pawl__recall', args });
const isSummary = ({ system }) => system.startsWith('You summarise');
const textOf = ({ messages }) => JSON.stringify(messages);

/** A model that reasons, takes these turns in order whatever it is shown, and refuses more than `window` characters. */
function model(turns, window = Infinity) {
  return (seen) => {
    if (textOf(seen).length > window) return TOO_LONG;
    return isSummary(seen) ? { text: 'They talked.' } : { reasoning: 'Hm.', ...(turns.shift() ?? DONE) };
  };
}

function chatting(world, agent) {
  return async (prompt) => {
    const run = await world.run(agent, { conversationId: agent, input: { prompt } });
    expect(run.error).toBeUndefined();
    return run;
  };
}

const lastRequest = (world, agent) => world.requests(agent).at(-1);
const digestOf = (seen) => seen.messages.find(({ text }) => text?.includes('were compacted'))?.text;

onEveryHost('compaction', (world) => {
  test('a conversation outlives its window, knows each payment, and recalls its first message', async () => {
    const turns = [];
    const agent = await world.agent({ ...TOOLS, contextTokens: 1500 }, model(turns));
    const say = chatting(world, agent);
    await say('My door code is 4711.');
    for (const tag of ['a', 'b', 'c', 'd', 'e']) {
      turns.push(calling(pay(tag)), DONE);
      await say(CHATTER);
    }
    expect(textOf(lastRequest(world, agent))).not.toContain('4711');
    expect(digestOf(lastRequest(world, agent))).toContain('"pay__send" {"tag":"a"} completed "did a"');

    turns.push(recall({ query: 'door code' }), recall({ ref: '5.1' }), DONE);
    await say('What was my code?');
    expect(
      world
        .results(agent)
        .slice(-2)
        .map((result) => JSON.parse(result)),
    ).toMatchObject([{ matches: [{ ref: '1', text: 'My door code is 4711.' }] }, { text: 'did a' }]);
    expect(world.tags).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  test('the history shows its summary only where it shows turns', async () => {
    const say = chatting(world, await world.agent({ contextTokens: 600 }, model([])));
    await say(CHATTER + CHATTER);
    const [event] = await world.events(await say('Thanks.'), 'agent.compacted');
    expect(event.tokensAfter).toBeLessThan(event.tokensBefore);
    expect(JSON.stringify(event).includes('They talked.')).toBe(world.store !== 'dbos');
  });
});

describe('compaction', () => {
  const price = { provider: 'anthropic', model: 'priced', inputPerMillion: 1e5, outputPerMillion: 0 };
  const world = useWorld('embedded', () => ({ prices: [price] }));

  const FORMATS = [
    ['anthropic', {}],
    ['openai', { api: 'responses' }],
    ['openai', { api: 'chat' }],
    ['gemini', {}],
  ];

  test.each(FORMATS)(
    '%s %j accepts reasoning and pairs through a cut and repeated compactions',
    async (provider, fields) => {
      const work = (tags) => [...tags].map((tag) => ({ text: CHATTER, calls: [pay(tag), shop('list')] }));
      const paused = provider === 'openai' ? [] : [{ text: CHATTER.repeat(4), stop: 'paused' }];
      const turns = [
        ...work('ab'),
        calling(shop('huge')),
        ...work('cdefgh'),
        ...paused,
        DONE,
        ...work('ijklm'),
      ];
      const agent = await world.agent({ ...TOOLS, provider, ...fields }, model(turns, 9000));
      world.handlers.set('huge', () => 'h'.repeat(150_000));
      world.handlers.set('list', () => 'l'.repeat(700));
      const say = chatting(world, agent);
      const runs = [await say('Pay them.'), await say('And the others.')];

      for (const run of runs) {
        const summaries = (await world.events(run, 'agent.compacted')).filter(({ summary }) => summary);
        expect(summaries.length).toBeGreaterThan(0);
      }
      const last = lastRequest(world, agent);
      for (const tag of 'abcdefghijklm')
        expect(textOf(last).replaceAll('\\', '')).toContain(`{"tag":"${tag}"}`);
      const offering = world.requests(agent).filter(({ tools }) => tools.length === 3);
      expect(offering.some(({ messages }) => messages.some(({ reasoned }) => reasoned))).toBe(true);
    },
  );

  test('what lies beyond the cut of a long result can be found, also by a later run', async () => {
    const turns = [calling(shop('huge')), DONE, recall({ query: 'needle' })];
    const agent = await world.agent(TOOLS, model(turns));
    world.handlers.set('huge', () => `${'h'.repeat(150_000)} the needle`);
    const say = chatting(world, agent);
    await say('Look.');
    await say('Look closer.');

    expect(world.requests(agent).map(({ tools }) => tools.length)).toEqual([2, 3, 3, 3]);
    const [cut, found] = world.results(agent);
    expect(cut).toContain('as ref "3.1"');
    expect(JSON.parse(found).matches).toMatchObject([
      { ref: '3.1', text: expect.stringContaining('the needle') },
    ]);
  });

  test('an agent that a case governs compacts and recalls too', async () => {
    const turns = [calling({ name: 'case__look', args: {} }), recall({ query: 'needle' })];
    const agentRef = await world.agent({ mode: 'case', contextTokens: 1500 }, model(turns));
    world.handlers.set('long', () => `${'h'.repeat(9000)} the needle`);
    const items = [
      call('agent', 'agent:run', { agentRef, prompt: 'Go.' }),
      call('look', 'shop:do', { tag: 'long' }, { manual: true }),
    ];
    await world.pawl.publish({
      file: 'a.cmmn',
      source: caseFile(items, { id: 'governs', autoComplete: true }),
    });
    await world.end(await world.pawl.runs.start({ type: 'case:start', input: { caseRef: 'governs' } }));

    expect(world.results(agentRef)).toEqual([
      expect.stringContaining('Shortened'),
      expect.stringContaining('the needle'),
    ]);
  });

  test('what a spawned child did before it failed outlives a summary, although nobody awaited it', async () => {
    const spawn = calling({ name: 'subagent__spawn', args: { instruction: 'Settle it.' } });
    const parent = model([spawn]);
    const run = { id: 'spawner' };
    const agent = await world.agent(
      { allowedToolNamespaces: ['pay', 'subagent'], contextTokens: 4000 },
      async (seen) => {
        const { messages } = seen;
        if (messages[0].text === 'Settle it.')
          return messages.length === 1 ? calling(pay('a')) : { status: 400 };
        if (messages.at(-1).results)
          await expect.poll(() => world.events(run, 'child.failed')).toHaveLength(1);
        return parent(seen);
      },
    );
    await world.begin(agent, { ...run, conversationId: agent });
    await world.end(run);
    const say = chatting(world, agent);
    await say(CHATTER.repeat(10));
    await say('Thanks.');
    expect(digestOf(lastRequest(world, agent))).toMatch(/A child called "pay:send" .* completed/);
  });

  test('a summary is paid for, is no turn, and is not streamed', async () => {
    const fields = { name: 'priced', maxIterations: 1, contextTokens: 600 };
    const say = chatting(world, await world.agent(fields, model([])));
    await say(CHATTER + CHATTER);
    const run = await say('Thanks.');
    expect(run.usage).toEqual({ inputTokens: 20, outputTokens: 10, cost: 2 });
    expect(await world.events(run, 'agent.turn')).toMatchObject([{ turn: 1 }]);
    const [, summary, turn] = world.requests('priced');
    expect([summary.body.stream ?? false, turn.body.stream, turn.tools]).toEqual([false, true, []]);
  });

  test('a prompt that no compaction can fit fails its run, and the conversation goes on', async () => {
    const agent = await world.agent(TOOLS, model([calling(pay('a'))], 9000));
    const say = chatting(world, agent);
    await say('Pay.');
    const failed = await world.run(agent, { conversationId: agent, input: { prompt: CHATTER.repeat(50) } });
    expect(failed.error).toMatchObject({ code: 'LLM_ERROR', reason: 'context_too_long' });
    await say('Sorry.');
    expect(world.results(agent)).toEqual(['did a']);
  });

  test("an approver's edit and the calls of a child that failed outlive two summaries", async () => {
    const child = await world.agent({ ...TOOLS, maxIterations: 1 }, [calling(shop('by child'))]);
    const fields = { ...TOOLS, subAgents: [child], approvalNamespaces: ['pay'], contextTokens: 1200 };
    const agent = await world.agent(fields, model([calling(pay('asked'), delegate(child))]));
    const run = await world.begin(agent, { conversationId: agent });
    const [task] = await world.tasks(run);
    await world.pawl.tasks.approve(task.id, { args: { tag: 'edited' } });
    await world.end(run);
    const say = chatting(world, agent);
    for (let n = 0; n < 6; n++) await say(CHATTER);

    expect(world.requests(agent).filter(isSummary).length).toBeGreaterThan(1);
    const digest = digestOf(lastRequest(world, agent));
    expect(digest).toContain('{"tag":"edited"} (the arguments that it ran with) completed');
    expect(digest).toMatch(/A child called "shop:do" .*by child.* completed/);
  });

  describe('a fork', () => {
    async function compactedRun() {
      const turns = [];
      const agent = await world.agent({ ...TOOLS, contextTokens: 900 }, model(turns));
      const say = chatting(world, agent);
      await say(`My door code is 4711. ${CHATTER}`);
      turns.push({ text: CHATTER, calls: [pay('a')] }, DONE);
      const run = await say('Pay.');
      const events = await world.pawl.runs.events(run.id);
      const seqOf = (type) => events.find((event) => event.type === type).seq;
      const fork = async (at, rest?) => {
        const forked = await world.end(await world.pawl.runs.fork(run.id, { at: seqOf(at), ...rest }));
        expect(forked.status).toBe('completed');
      };
      return { agent, turns, fork };
    }

    test('from before a compaction has the conversation as it was', async () => {
      const { agent, fork } = await compactedRun();
      await fork('model.requested');
      expect(lastRequest(world, agent).messages[0].text).toContain('4711');
    });

    test('from after it is asked what its source was, and recalls from its own copy', async () => {
      const { agent, turns, fork } = await compactedRun();
      const source = lastRequest(world, agent);
      expect(textOf(source)).not.toContain('4711');
      await fork('agent.compacted');
      expect(lastRequest(world, agent).body).toEqual(source.body);

      turns.push(recall({ query: '4711' }));
      await fork('agent.compacted');
      expect(JSON.parse(world.results(agent).at(-1)).matches).toMatchObject([{ ref: '1' }]);
    });

    test('with another prompt and spec keeps the compaction', async () => {
      const { fork } = await compactedRun();
      const other = await world.agent({ ...TOOLS, provider: 'gemini' }, model([]));
      await fork('agent.compacted', { ref: other, variables: { prompt: 'Pay twice.' } });
      const { messages } = lastRequest(world, other);
      expect(messages.map(({ text }) => text)).toContain('Pay twice.');
      expect(digestOf({ messages })).toContain('They talked.');
      expect(world.results(other)).toEqual(['did a']);
    });
  });
});
