import { beforeAll, describe, expect, test } from 'vitest';
import { assign, call, from, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, delegate, DONE, hanging, ONE_HOST, pay, shop, useWorld } from '../world.fixture.ts';

const PAY = call('a', { server: 'pay', tool: 'send', writes: 'out' });
const runs = (args) => ({ name: 'workflow__run', args });
const spawns = (args) => ({ name: 'subagent__spawn', args });
const awaits = (handle) => ({ name: 'subagent__await', args: { handle } });
const node = (server, tool, args) => call('', { server, tool, args, writes: 'out' });
const asks = (agentRef?) => ({ kind: 'agent', agentRef, instruction: 'Pay.', writes: 'out' });
const joined = (graph) =>
  row(
    { kind: 'subgraph', async: true, graph, writes: 'handle' },
    { kind: 'join', handles: from('handle'), timeout_ms: 60_000, writes: 'out' },
  );

/** Each is a way in which an agent might have `pay:send` called for it. */
const WAYS = Object.entries({
  'a tool node': { workflow: row(PAY) },
  'an async subgraph': { workflow: joined(row(PAY)) },
  'a published workflow': { workflowRef: 'paying' },
  'the configured agent': { workflow: row(asks()) },
  'an agent node': { workflow: row(asks('payer')) },
  'that agent’s own sub-agent': { workflow: row(asks('middle')) },
  'an agent:run node': { workflow: row(node('agent', 'run', { agentRef: 'payer', prompt: 'Pay.' })) },
  'a workflow:run node': { workflow: row(node('workflow', 'run', { workflowRef: 'paying' })) },
  'a graph on the board': {
    workflow: row(node('workflow', 'run', { workflow: from('g') })),
    board: { g: row(PAY) },
  },
});

// The rule is the machines' and their admissions', which are the same on both stores.
describe(`agents that plan (${ONE_HOST})`, () => {
  const world = useWorld(ONE_HOST, () => ({ workflows: { agentRef: 'payer', inlineTools: ['pay'] } }));
  const TOOLS = ['shop', 'workflow', 'subagent', 'agent:run'];
  const author = (fields, ...calls) =>
    world.agent({ allowedToolNamespaces: TOOLS, subAgents: ['payer'], ...fields }, [calling(...calls), DONE]);
  const GATED = {
    allowedToolNamespaces: [...TOOLS, 'pay'],
    approvalNamespaces: ['pay'],
    approvalMode: 'after',
  };

  beforeAll(async () => {
    await world.agent({ name: 'payer', allowedToolNamespaces: ['pay'], maxDepth: 2 }, [
      calling(pay('a')),
      DONE,
    ]);
    await world.agent({ name: 'middle', subAgents: ['payer'] }, [calling(delegate('payer')), DONE]);
    await world.pawl.publish({ file: 'paying.json', source: JSON.stringify(row(PAY)) });
  });

  test.each(WAYS)('%s reaches no tool that the author lacks', async (_, args) => {
    const asked = world.requests('payer').length;
    const name = await author({}, runs(args));
    expect([(await world.run(name)).status, world.calls]).toEqual(['completed', []]);
    const refused = world.requests('payer').length > asked ? 'payer' : name;
    expect(world.results(refused)[0]).toContain('TOOL_NOT_ALLOWED');
  });

  test.each(WAYS)('%s waits at the author’s gate, and a rejection ends the author', async (_, args) => {
    const run = await world.begin(await author(GATED, runs(args)));
    const [task] = await world.tasks(run);
    expect(task).toMatchObject({ mode: 'before', call: { tool: 'pay:send' } });
    await world.pawl.tasks.reject(task.id);
    expect([(await world.end(run)).error.code, world.calls]).toEqual(['AGENT_REJECTED', []]);
  });

  test('a plan is defined, detached and awaited across a restart, and a fork of it is gated too', async () => {
    const workflow = row(assign('n', 1), PAY);
    const name = await world.agent({ ...GATED, maxIterations: 5 }, [
      calling({ name: 'workflow__define', args: { workflow } }),
      calling(runs({ workflow_id: 'w1', detach: true })),
      calling(awaits('t2c1')),
      DONE,
    ]);
    const run = await world.begin(name);
    const [task] = await world.tasks(run);
    await expect.poll(() => world.events(run, 'agent.awaited')).toHaveLength(1);
    await world.restart();

    const fork = await world.pawl.runs.fork(task.runId, { at: 1 });
    await world.pawl.tasks.reject((await world.tasks(fork))[0].id);
    await world.pawl.tasks.approve(task.id);
    expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['a']]);
    expect(JSON.parse(world.results(name)[2])).toMatchObject({
      workflow_status: 'completed',
      result: 'did a',
    });
  });

  test('a spawned copy works with its author’s tools, is too deep to spawn, and ends with its author', async () => {
    const scripts = {
      'Go.': [
        calling(spawns({ instruction: 'Hang.' }), spawns({ instruction: 'Shop.' })),
        calling(awaits('t1c2')),
        DONE,
      ],
      'Shop.': [calling(shop('a'), spawns({ instruction: 'Deeper.' }), awaits('t1c2')), { text: 'Shopped.' }],
    };
    const seenBy = {};
    const name = await world.agent({ allowedToolNamespaces: TOOLS }, (seen) => {
      const [{ text }] = seen.messages;
      seenBy[text] = seen;
      return scripts[text]?.[(seen.messages.length - 1) / 2] ?? hanging(seen);
    });
    const run = await world.run(name);

    expect([run.usage.inputTokens, world.tags, world.results(name).at(-1)]).toEqual([50, ['a'], 'Shopped.']);
    expect(seenBy['Shop.'].tools.filter((tool) => tool.name.startsWith('workflow'))).toEqual([]);
    expect(seenBy['Shop.'].messages.at(-1).results[2].content).toContain('AGENT_DEPTH_EXCEEDED');
    await expect.poll(async () => (await world.pawl.runs.get(`${run.id}~t1c1`)).status).toBe('cancelled');
  });

  test.each(['anthropic', 'openai', 'gemini'])('%s accepts the planning tools', async (provider) => {
    const name = await author({ provider }, runs({ workflow: row(call('a')) }));
    expect([(await world.run(name)).status, world.tags]).toEqual(['completed', ['a']]);
  });
});
