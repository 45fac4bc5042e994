import { expect, test } from 'vitest';
import { calling, delegate, DONE, mail, onStoresOrDbos, pay, shop } from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay', 'mail'] };
const thinking = (turn) => ({ reasoning: 'Hm.', ...turn });

onStoresOrDbos('forks', (world) => {
  /** Forks at the nth event of a type, counting from 0. */
  async function fork(run, type, { nth = 0, ...rest } = {}) {
    const { seq } = (await world.pawl.runs.events(run.id)).filter((event) => event.type === type).at(nth);
    return world.pawl.runs.fork(run.id, { at: seq, ...rest });
  }
  const keys = () => world.calls.map(({ idempotencyKey }) => idempotencyKey);

  test('from every event, a fork reaches the answer, repeats no earlier call and leaves the original alone', async () => {
    const agent = await world.agent({ ...TOOLS, deadlineSeconds: 600 }, [
      thinking(calling(shop('a'), shop('b'))),
      DONE,
    ]);
    const run = await world.run(agent);
    const history = await world.pawl.runs.events(run.id);

    const repeats = [];
    for (const { seq, type } of history) {
      world.calls = [];
      const asked = world.requests(agent).length;
      const forked = await world.end(await world.pawl.runs.fork(run.id, { at: seq }));
      expect(forked).toMatchObject({
        output: run.output,
        usage: run.usage,
        forkedFrom: { runId: run.id, seq },
      });
      if (type.endsWith('.completed') || seq === 1)
        repeats.push([type, world.tags.join(''), world.requests(agent).length - asked]);
    }

    expect(repeats).toEqual([
      ['run.started', 'ab', 2],
      ['model.completed', 'ab', 1],
      ['tool.completed', 'b', 1],
      ['tool.completed', '', 1],
      ['model.completed', '', 0],
      ['run.completed', '', 0],
    ]);
    expect([await world.pawl.runs.get(run.id), await world.pawl.runs.events(run.id)]).toEqual([run, history]);
  });

  test('the call in flight keeps its key, also in a fork of the fork, and later calls get new ones', async () => {
    const run = await world.run(await world.agent(TOOLS, [calling(shop('a'), shop('b')), DONE]));
    world.calls = [];
    const first = await world.end(await fork(run, 'tool.requested'));
    const second = await world.end(await fork(first, 'run.forked'));
    expect(keys()).toEqual([
      await world.keyOf(run, 't1c1'),
      await world.keyOf(first, 't1c2'),
      await world.keyOf(run, 't1c1'),
      await world.keyOf(second, 't1c2'),
    ]);
  });

  test('a gate that was open is opened again, with its whole time, for the fork alone', async () => {
    const gate = { approvalNamespaces: ['pay'], approvalMode: 'before', approvalTimeoutSeconds: 600 };
    const run = await world.begin(await world.agent({ ...TOOLS, ...gate }, [calling(pay('a')), DONE]));
    const [original] = await world.tasks(run);
    await world.pawl.tasks.claim(original.id);
    const forked = await fork(run, 'task.claimed');
    const [task] = await world.tasks(forked);

    expect([task.claimedBy, Date.parse(task.expiresAt) - Date.parse(forked.createdAt)]).toEqual([
      undefined,
      600_000,
    ]);
    await world.pawl.tasks.approve(task.id);
    expect((await world.end(forked)).status).toBe('completed');
    expect(await world.tasks(run)).toMatchObject([{ id: original.id }]);
  });

  test.each([
    ['has no gate', {}],
    ['holds its calls', { approvalNamespaces: ['pay'] }],
  ])(
    'a call that ran on the promise of a review gets it in a fork to a version that %s',
    async (_, newer) => {
      const script = [calling(pay('a')), DONE];
      const gate = { approvalNamespaces: ['pay'], approvalMode: 'after', approvers: ['finance'] };
      const agent = await world.agent({ ...TOOLS, ...gate }, script);
      const run = await world.begin(agent);
      await world.tasks(run);
      await world.agent({ ...TOOLS, name: agent, ...newer }, script);
      const forked = await fork(run, 'tool.requested', { ref: agent });
      const [repeat] = await world.tasks(forked);
      await world.pawl.tasks.reply(repeat.id, { value: 'Paid.' });

      expect(await world.tasks(forked)).toMatchObject([
        { mode: 'after', groups: ['finance'], call: { result: 'Paid.' } },
      ]);
      expect(world.requests(agent)).toHaveLength(1);
    },
  );

  test('a run that timed out goes on with a fresh deadline', async () => {
    world.handlers.set('a', (_, { signal }) => world.outlast(3, 'did a', signal));
    const run = await world.run(
      await world.agent({ ...TOOLS, deadlineSeconds: 3 }, [calling(shop('a')), DONE]),
    );
    world.handlers.clear();
    expect([run.error.code, (await world.end(await fork(run, 'run.failed'))).status]).toEqual([
      'AGENT_TIMEOUT',
      'completed',
    ]);
  });

  test('a run that ran out of turns goes on under a version that has more, on another provider', async () => {
    const script = [thinking(calling(shop('a'))), DONE];
    const agent = await world.agent({ ...TOOLS, maxIterations: 1 }, script);
    const run = await world.run(agent);
    await world.agent({ ...TOOLS, name: agent, provider: 'gemini', maxIterations: 2 }, script, 'Be kind.');
    const forked = await world.end(await fork(run, 'run.failed', { ref: agent }));

    expect([run.error.code, forked.status, forked.ref]).toEqual([
      'AGENT_MAX_ITERATIONS',
      'completed',
      `${agent}@2`,
    ]);
    expect(world.requests(agent).at(-1)).toMatchObject({ format: 'gemini', system: 'Be kind.' });
    expect([world.tags, world.results(agent)]).toEqual([['a'], ['did a']]);
  });

  test('edited variables render into the pinned version, and the context stays', async () => {
    const script = [thinking(calling(shop('a'))), DONE];
    const agent = await world.agent(TOOLS, script, 'Serve ${context.who} in ${language}.');
    const run = await world.run(agent, { input: { language: 'Dutch' }, context: { who: 'ada' } });
    await world.agent({ ...TOOLS, name: agent }, script, 'Newer.');
    await world.end(
      await fork(run, 'tool.completed', { variables: { language: 'Irish', prompt: 'Again.' } }),
    );

    const { system, messages } = world.requests(agent).at(-1);
    expect([system, messages[0].text, world.tags]).toEqual(['Serve ada in Irish.', 'Again.', ['a']]);
  });

  test('a run that could not start is started afresh', async () => {
    const agent = await world.agent({}, [DONE], 'Speak ${language}.');
    const forked = await fork(await world.run(agent), 'run.failed', { variables: { language: 'Irish' } });
    expect((await world.end(forked)).status).toBe('completed');
  });

  test('a fork has the conversation so far, and does not join it', async () => {
    const agent = await world.agent({}, [thinking(DONE)]);
    const say = (prompt) => world.run(agent, { conversationId: agent, input: { prompt } });
    const said = () =>
      world
        .requests(agent)
        .at(-1)
        .messages.flatMap(({ role, text }) => (role === 'user' ? [text] : []));
    await say('one');
    const forked = await world.end(
      await fork(await say('two'), 'run.started', { variables: { prompt: 'other' } }),
    );
    expect([said(), forked.conversationId]).toEqual([['one', 'other'], undefined]);

    await world.end(await fork(forked, 'run.started'));
    expect(said()).toEqual(['one', 'two']);
    await say('three');
    expect(said()).toEqual(['one', 'two', 'three']);
  });

  test('a child that was under way goes on from where it was', async () => {
    const child = await world.agent(TOOLS, [calling(shop('early'), shop('late')), DONE]);
    const parent = await world.agent({ ...TOOLS, subAgents: [child], parallelToolCalls: true }, [
      calling(delegate(child), shop('own')),
      DONE,
    ]);
    const [releaseLate, releaseOwn] = [world.hold('late'), world.hold('own')];
    const run = await world.begin(parent);
    await expect.poll(() => world.tags).toContain('late');
    releaseOwn();
    await expect.poll(() => world.events(run, 'tool.completed')).toHaveLength(1);
    releaseLate();
    await world.end(run);
    world.calls = [];

    expect((await world.end(await fork(run, 'tool.completed'))).status).toBe('completed');
    expect(keys()).toEqual([await world.keyOf({ id: `${run.id}~t1c1` }, 't1c2')]);
  });

  test("a child that is forked by itself is still bound by its parent's gate", async () => {
    const child = await world.agent(TOOLS, [calling(pay('a')), DONE]);
    const gate = { approvalNamespaces: ['pay'], approvalMode: 'before', approvers: ['finance'] };
    const run = await world.begin(
      await world.agent({ subAgents: [child], ...gate }, [calling(delegate(child)), DONE]),
    );
    const [{ runId }] = await world.tasks(run);
    const forked = await fork({ id: runId }, 'run.started');

    expect([forked.parentId, (await world.tasks(forked))[0].groups, world.calls]).toEqual([
      undefined,
      ['finance'],
      [],
    ]);
  });

  test('an inherited call that must not repeat is put to a person', async () => {
    const run = await world.run(await world.agent(TOOLS, [calling(mail('a')), DONE]));
    const forked = await fork(run, 'tool.requested');
    const [task] = await world.tasks(forked);
    expect([task.kind, world.tags]).toEqual(['unknown-outcome', ['a']]);

    await world.pawl.tasks.approve(task.id);
    await world.end(forked);
    expect(keys()).toEqual([await world.keyOf(run, 't1c1'), await world.keyOf(run, 't1c1')]);
  });

  test('the same fork again gives the same run, and what cannot be forked makes none', async () => {
    const run = await world.run(await world.agent({}, [DONE]));
    const forked = await world.end(await world.pawl.runs.fork(run.id, { at: 1, id: 'twin' }));
    expect(await world.pawl.runs.fork(run.id, { at: 1, id: 'twin' })).toEqual(forked);

    const codeOf = (id, request) => world.pawl.runs.fork(id, request).catch(({ code }) => code);
    expect([
      await codeOf(run.id, { at: 2, id: 'twin' }),
      await codeOf(run.id, { at: 1, id: run.id }),
      await codeOf(run.id, { at: 999, id: 'none' }),
      await codeOf(run.id, { at: 1, id: 'none', ref: 'nobody' }),
      await codeOf('ghost', { at: 1, id: 'none' }),
    ]).toEqual(['RUN_ID_CONFLICT', 'RUN_ID_CONFLICT', 'INVALID_INPUT', 'AGENT_SPEC_ERROR', 'RUN_NOT_FOUND']);
    await expect(world.pawl.runs.get('none')).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
  });
});
