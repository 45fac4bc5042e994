import { expect, test } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, delegate, DONE, onEveryHost, pay, shop } from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay'] };
const GATED = { ...TOOLS, approvalNamespaces: ['pay'], approvers: ['finance'] };
const PAYING = [calling(pay('a')), DONE];

const runGraph = (workflow) => ({ name: 'workflow__run', args: { workflow } });

onEveryHost('gates', (world) => {
  const payThenThrow = () => {
    throw new Error('The connection broke.');
  };

  test('with no mode chosen, each gated call waits for its own approval', async () => {
    const run = await world.begin(await world.agent(GATED, [calling(pay('9000'), pay('1')), DONE]));
    const tasks = await world.tasks(run, 2);
    expect(tasks.map(({ mode, call }) => [mode, call.args.tag])).toEqual([
      ['before', '9000'],
      ['before', '1'],
    ]);
    expect(world.tags).toEqual([]);
  });

  test("the current version's gate holds the calls of an earlier version", async () => {
    const name = await world.agent(TOOLS, PAYING);
    await world.agent({ ...GATED, name }, PAYING);
    const run = await world.begin(`${name}@1`);
    const [task] = await world.tasks(run);
    expect([task.groups, task.ref, world.tags]).toEqual([['finance'], `${name}@1`, []]);

    await world.pawl.tasks.approve(task.id);
    expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['a']]);
  });

  test('it also holds the calls of a sub-agent that is named with an earlier version', async () => {
    const child = await world.agent(TOOLS, PAYING);
    await world.agent({ ...GATED, name: child }, PAYING);
    const parent = await world.agent({ subAgents: [`${child}@1`] }, [calling(delegate(`${child}_1`)), DONE]);
    const [task] = await world.tasks(await world.begin(parent));
    expect([task.call.tool, world.tags]).toEqual(['pay:send', []]);
  });

  test('an earlier version cannot call what the current one no longer allows', async () => {
    const script = [calling(pay('a'), shop('b')), DONE];
    const name = await world.agent(TOOLS, script);
    await world.agent({ name, allowedToolNamespaces: ['shop'] }, script);
    await world.run(`${name}@1`);
    expect(world.results(name)).toEqual([expect.stringContaining('TOOL_NOT_ALLOWED'), 'did b']);
  });

  test('a gate that misspells its namespace stops the run from starting, at any version', async () => {
    const name = await world.agent(TOOLS, PAYING);
    await world.agent({ ...GATED, name, approvalNamespaces: ['pays:send'] }, PAYING);
    const error = { code: 'AGENT_SPEC_ERROR', message: expect.stringContaining('Did you mean pay:send?') };
    expect([await world.run(name), await world.run(`${name}@1`)]).toMatchObject([{ error }, { error }]);
  });

  test("an after gate holds a sub-agent's call, since nobody reviews its turns", async () => {
    const child = await world.agent(TOOLS, PAYING);
    const fields = { ...GATED, approvalMode: 'after', subAgents: [child] };
    const [task] = await world.tasks(
      await world.begin(await world.agent(fields, [calling(delegate(child)), DONE])),
    );
    expect([task.mode, task.groups, world.tags]).toEqual(['before', ['finance'], []]);
  });

  test("a second execution needs the gate's people, not the sub-agent's own approvers", async () => {
    const child = await world.agent({ ...TOOLS, approvers: ['support'] }, PAYING);
    const parent = await world.agent({ ...GATED, subAgents: [child] }, [calling(delegate(child)), DONE]);
    world.handlers.set('a', payThenThrow);
    const run = await world.begin(parent);
    await world.pawl.tasks.approve((await world.tasks(run))[0].id);

    await expect
      .poll(() => world.tasks(run))
      .toMatchObject([{ kind: 'unknown-outcome', groups: ['finance'] }]);
    expect(world.tags).toEqual(['a']);
  });

  test('a deadline that passes while an approved call is paying leaves its name on the run', async () => {
    const agent = await world.agent({ ...GATED, approvalMode: 'after', deadlineSeconds: 3 }, PAYING);
    const release = world.hold('a');
    const run = await world.begin(agent);
    // On DBOS nothing aborts a call, so the run waits for it and keeps its result.
    if (world.store === 'dbos')
      await expect
        .poll(() => world.tags)
        .toEqual(['a'])
        .then(() => world.pawl.runs.cancel(run.id));
    const { warnings } = await world.end(run);
    release();
    expect(warnings).toEqual([expect.stringMatching(/^TOOL_OUTCOME_UNKNOWN: .*pay:send/)]);
  });

  test('the context chooses the groups that are asked', async () => {
    const fields = {
      ...GATED,
      approvers: ['on-call-${context.tenant}'],
      escalateTo: 'leads-${context.tenant}',
      escalateAfterSeconds: 0.05,
    };
    const run = await world.begin(await world.agent(fields, PAYING), { context: { tenant: 'acme' } });
    await expect.poll(() => world.tasks(run)).toMatchObject([{ groups: ['on-call-acme', 'leads-acme'] }]);
  });

  test.each([
    ['an input, which the caller or a model chooses', 'on-call-${tenant}'],
    ['a member that the context lacks', 'on-call-${context.tenant}'],
  ])('a group cannot be named by %s', async (_, group) => {
    const agent = await world.agent({ ...GATED, approvers: [group] }, PAYING);
    expect((await world.run(agent, { input: { tenant: 'acme' } })).error).toMatchObject({
      code: 'AGENT_SPEC_ERROR',
      message: expect.stringContaining("from the run's context"),
    });
  });

  test('a fork cannot spend an approval that its original was given', async () => {
    const run = await world.begin(await world.agent(GATED, [calling(pay('a'), pay('b')), DONE]));
    const [, second] = await world.tasks(run, 2);
    await world.pawl.tasks.approve(second.id);
    const fork = await world.pawl.runs.fork(run.id, { at: (await world.pawl.runs.events(run.id)).length });
    await world.pawl.tasks.approve((await world.tasks(fork))[0].id);

    await expect
      .poll(() => world.tasks(fork))
      .toMatchObject([{ kind: 'approval', call: { args: { tag: 'b' } } }]);
    await expect.poll(() => world.tags).toEqual(['a']);
  });

  test.each([
    ['a sub-agent', 'agent', (child) => delegate(child)],
    ['a spawned copy', 'subagent:spawn', () => ({ name: 'subagent__spawn', args: { instruction: 'Pay.' } })],
    [
      'a node of a graph',
      'agent',
      (agentRef) => runGraph(row({ kind: 'agent', agentRef, instruction: 'Pay.' })),
    ],
  ])('a fork asks again before it goes on with %s that was approved', async (_, gate, callOf) => {
    const child = await world.agent(TOOLS, PAYING);
    const fields = {
      allowedToolNamespaces: ['pay', 'subagent', 'workflow'],
      subAgents: [child],
      approvalNamespaces: [gate === 'agent' ? `agent:${child}` : gate],
      approvers: ['finance'],
    };
    const agent = await world.agent(fields, ({ messages }) => {
      const isCopy = messages[0].text === 'Pay.';
      if (messages.length === 1) return calling(isCopy ? pay('a') : callOf(child));
      const mustAwait = gate !== 'agent' && !isCopy && messages.length === 3;
      return mustAwait ? calling({ name: 'subagent__await', args: { handle: 't1c1' } }) : DONE;
    });
    const run = await world.begin(agent);
    const [task] = await world.tasks(run);
    await world.pawl.tasks.approve(task.id);
    await world.end(run);

    const { seq } = (await world.pawl.runs.events(task.runId)).find(({ type }) => type === 'task.decided');
    const fork = await world.pawl.runs.fork(task.runId, { at: seq });
    const [again] = await world.tasks(fork);
    expect(again).toMatchObject({ kind: 'approval', groups: ['finance'] });
    expect(world.tags).toEqual(['a']);
    await world.pawl.tasks.approve(again.id);
    expect((await world.end(fork)).status).toBe('completed');
    expect(world.tags).toEqual(['a', 'a']);
  });
});
