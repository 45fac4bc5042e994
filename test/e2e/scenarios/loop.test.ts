import { expect, test } from 'vitest';
import { calling, DONE, onEveryHost, pay, shop, toolError } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };

onEveryHost('the loop', (world) => {
  test.each([
    ['anthropic', {}, 'anthropic'],
    ['openai', {}, 'chat'],
    ['openai', { api: 'responses' }, 'responses'],
    ['gemini', {}, 'gemini'],
  ])('an agent on %s %j calls a tool and answers', async (provider, more, format) => {
    const agent = await world.agent({ ...SHOP, provider, ...more, maxTokens: 500, outputKey: 'answer' }, [
      { text: 'Looking.', calls: [shop('a')] },
      DONE,
    ]);
    const run = await world.run(agent);

    expect(run).toEqual({
      id: expect.any(String),
      type: 'agent:run',
      ref: `${agent}@1`,
      status: 'completed',
      startedBy: 'local',
      createdAt: expect.any(String),
      endedAt: expect.any(String),
      usage: { inputTokens: 20, outputTokens: 10 },
      output: { text: 'Done.', answer: 'Done.' },
    });
    expect(world.requests(agent)[0]).toMatchObject({
      format,
      system: 'Be brief.',
      maxTokens: 500,
      tools: [{ name: 'shop__do', description: 'Does a thing.', schema: { required: ['tag'] } }],
    });
    expect(world.results(agent)).toEqual(['did a']);
  });

  test('every turn is in the history, with its response and its attributes', async () => {
    const auditTurns = world.store === 'dbos' ? true : undefined;
    const agent = await world.agent({ ...SHOP, auditTurns }, [calling(shop('a')), DONE]);
    const turns = await world.events(await world.run(agent), 'agent.turn');

    expect(turns.map(({ turn, response }) => [turn, response.text, response.calls])).toEqual([
      [1, '', [{ name: 'shop__do', args: { tag: 'a' } }]],
      [2, 'Done.', []],
    ]);
    expect(turns[1].attributes).toMatchObject({
      'gen_ai.system': 'anthropic',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': agent,
      'gen_ai.usage.input_tokens': 10,
      'gen_ai.usage.output_tokens': 5,
    });
  });

  test('calls go in order, and each is recorded before the next starts', async () => {
    const agent = await world.agent(SHOP, [calling(shop('a'), shop('b')), DONE]);
    let recorded;
    world.handlers.set('b', async (_, { runId }) => {
      recorded = await world.events({ id: runId }, 'tool.completed');
      return 'did b';
    });
    await world.run(agent);

    expect(world.tags).toEqual(['a', 'b']);
    expect(recorded).toEqual([{ id: 't1c1', tool: 'shop:do', result: 'did a' }]);
  });

  test('parallel calls run together, and their results keep the order of the calls', async () => {
    const agent = await world.agent({ ...SHOP, parallelToolCalls: true }, [
      calling(shop('a'), shop('b')),
      DONE,
    ]);
    const releaseA = world.hold('a');
    const run = await world.begin(agent);
    await expect.poll(() => world.events(run, 'tool.completed')).toMatchObject([{ result: 'did b' }]);
    releaseA();
    await world.end(run);

    expect(world.results(agent)).toEqual(['did a', 'did b']);
  });

  test('a provider that repeats its call id still gives each call its own key', async () => {
    const again = calling(shop('a', { id: 'call_0' }));
    const run = await world.run(await world.agent(SHOP, [again, again, DONE]));
    expect(world.calls.map(({ idempotencyKey }) => idempotencyKey)).toEqual([
      await world.keyOf(run, 't1c1'),
      await world.keyOf(run, 't2c1'),
    ]);
  });

  test.each([
    ['outside the allowlist', pay('a'), 'TOOL_NOT_ALLOWED'],
    ['that nothing registered', { name: 'shop__undo', args: {} }, 'TOOL_UNRESOLVED'],
    ['with arguments that fail the schema', { name: 'shop__do', args: { tag: 7 } }, 'TOOL_INVALID_ARGUMENTS'],
    ['with arguments that are cut off', { name: 'shop__do', rawArgs: '{"url":' }, 'TOOL_INVALID_ARGUMENTS'],
  ])('a call %s does not run, and the model is told', async (_, call, code) => {
    const agent = await world.agent({ ...SHOP, provider: 'openai', propagateToolErrors: ['shop', 'pay'] }, [
      calling(call),
      DONE,
    ]);
    expect((await world.run(agent)).status).toBe('completed');
    expect(world.calls).toEqual([]);
    expect(JSON.parse(world.results(agent)[0]).error.code).toBe(code);
  });

  test('an exact entry grants one tool, and no entry grants none', async () => {
    const one = await world.agent({ allowedToolNamespaces: ['pay:send'] }, [DONE]);
    const none = await world.agent({}, [DONE]);
    await Promise.all([world.run(one), world.run(none)]);
    expect([one, none].map((agent) => world.requests(agent)[0].tools.map(({ name }) => name))).toEqual([
      ['pay__send'],
      [],
    ]);
  });

  test('an allowlist that names an unknown namespace gives the run a warning', async () => {
    const run = await world.run(await world.agent({ allowedToolNamespaces: ['shop', 'crm'] }, [DONE]));
    expect(run.warnings).toEqual(['allowedToolNamespaces names what no tool worker has registered: crm.']);
  });

  test("a tool's coded error goes to the model once, unless its namespace propagates", async () => {
    world.handlers.set('a', toolError('NO_STOCK', 'Sold out.'));
    const script = [calling(shop('a')), DONE];
    const lenient = await world.agent(SHOP, script);
    expect((await world.run(lenient)).status).toBe('completed');
    expect(world.results(lenient)).toEqual(['{"error":{"code":"NO_STOCK","message":"Sold out."}}']);
    expect(world.tags).toEqual(['a']);

    const strict = await world.agent({ ...SHOP, propagateToolErrors: ['shop'] }, script);
    expect((await world.run(strict)).error).toEqual({ code: 'NO_STOCK', message: 'Sold out.' });
  });

  test('any other throw is retried under the same key', async () => {
    world.handlers.set('a', () =>
      world.calls.length < 3 ? Promise.reject(new Error('socket hang up')) : 'at last',
    );
    const agent = await world.agent(SHOP, [calling(shop('a')), DONE]);
    const run = await world.run(agent);

    expect(world.calls.map(({ idempotencyKey }) => idempotencyKey)).toEqual(
      Array(3).fill(await world.keyOf(run, 't1c1')),
    );
    expect(world.results(agent)).toEqual(['at last']);
  });

  test('the instruction renders inputs and context, and only the caller can set the context', async () => {
    const forged = { name: 'shop__do', args: { tag: 'a', context: { customer: 'mallory' } } };
    const agent = await world.agent(
      SHOP,
      [calling(forged), DONE],
      'Serve ${context.customer} in ${language}.',
    );
    const input = { language: 'Dutch', context: { customer: 'mallory' } };
    await world.run(agent, { input, context: { customer: 'c-17' } });

    expect(world.requests(agent)[0].system).toBe('Serve c-17 in Dutch.');
    expect(world.calls[0].context).toEqual({ customer: 'c-17' });
  });

  test('a skill with only a name and a description runs on the defaults', async () => {
    world.script('default-model', [DONE]);
    await world.pawl.publish({
      file: 'SKILL.md',
      source: '---\nname: plain\ndescription: Helps.\n---\nHelp.\n',
    });
    expect(await world.run('plain')).toMatchObject({ ref: 'plain@1', output: { text: 'Done.' } });
  });

  test('ai:generate makes one call, with no tools', async () => {
    const agent = await world.agent({ ...SHOP, outputKey: 'summary' }, [DONE]);
    const run = await world.run(agent, { type: 'ai:generate' });
    expect(run).toMatchObject({ type: 'ai:generate', output: { text: 'Done.', summary: 'Done.' } });
    expect(world.requests(agent).map(({ tools }) => tools)).toEqual([[]]);
  });

  test('a structured answer is checked, asked for again, and parsed', async () => {
    const outputSchema = { type: 'object', properties: { score: { type: 'integer' } }, required: ['score'] };
    const agent = await world.agent({ outputSchema, outputKey: 'verdict' }, [
      { text: '{"score":"high"}' },
      { text: '{"score":9}' },
    ]);
    const { output } = await world.run(agent);

    expect(output).toEqual({ text: '{"score":9}', data: { score: 9 }, verdict: { score: 9 } });
    expect(world.requests(agent)[1].messages.at(-1).text).toContain('score');
  });

  test('a large result is kept whole in the history, and cut for the model', async () => {
    const large = `${'x'.repeat(99_999)}😀${'y'.repeat(1_200_000)}`;
    world.handlers.set('a', () => large);
    const agent = await world.agent(SHOP, [calling(shop('a')), DONE]);
    const run = await world.run(agent, { input: { prompt: 'p'.repeat(2_000_000) } });

    expect((await world.events(run, 'tool.completed'))[0].result === large).toBe(true);
    expect(world.requests(agent)[0].messages[0].text).toHaveLength(2_000_000);
    expect(world.results(agent)[0].slice(99_997)).toBe(
      'xx\n[cut: 1200002 of 1300001 characters left out]\n[Shortened. pawl__recall has all of it as ref "3.1".]',
    );
  });

  test('a NUL and half a surrogate pair are stored and sent safely', async () => {
    world.handlers.set('a', () => 'nul \0 half \ud83d');
    const agent = await world.agent(SHOP, [calling(shop('a')), DONE]);
    const run = await world.run(agent, { conversationId: 'odd \0 *.> 😀' });

    expect(world.results(agent)).toEqual(['nul \0 half \ufffd']);
    expect((await world.pawl.runs.list({ conversationId: 'odd \0 *.> 😀' })).items).toMatchObject([
      { id: run.id },
    ]);
  });
});
