import { checkGraph } from '@pawl/workflow';
import { describe, expect, test } from 'vitest';
import { drive, types } from '../../../../kernel/src/run.fixture.ts';
import { assign, call, halt, row } from '../../../workflow/src/graphs.fixture.ts';
import { ending, RESULT, setUp, tool, turn } from '../loop.fixture.ts';
import { agent } from '../machine.ts';
import { EXAMPLE } from './primer.ts';

const ALLOWED = ['shop', 'workflow', 'subagent'];
const GRAPH = row(call('a', { writes: 'out' }));
const OUTPUT = { workflow_status: 'completed', reason: null, steps: 2, tokens: 0, result: 'did a' };
const SAID = { ok: true, value: { text: 'Did it.' } };
const REJECTED = { ok: false, error: { code: 'AGENT_REJECTED', message: 'No.' } };

const define = (workflow = GRAPH) => ({ name: 'workflow__define', args: { workflow } });
const runIt = (args = { workflow_id: 'w1' }) => ({ name: 'workflow__run', args });
const patch = (patch) => ({ name: 'workflow__patch', args: { workflow_id: 'w1', patch } });
const spawn = (args = { instruction: 'Help.' }) => ({ name: 'subagent__spawn', args });
const wait = (handle) => ({ name: 'subagent__await', args: { handle } });
const status = (handle) => ({ name: 'subagent__status', args: { handle } });
const SHOP = { name: 'shop__do', args: {} };
const GROWTH = { add_nodes: { more: halt() }, add_edges: [{ from: 'n0', label: 'timeout', to: 'more' }] };

function planner(fields = {}, parent?) {
  const setup = setUp({ allowedToolNamespaces: ALLOWED, ...fields }, [tool('shop:do'), tool('pay:send')], {
    ref: 'a@3',
    inputs: { agentRef: 'a', prompt: 'Go.', team: 'red' },
    grant: parent,
  });
  const run = drive(agent, { setup, start: { parent } });
  const pending = (kind) => run.run.pending.filter((effect) => effect.kind === kind);
  const sayAt = (at, ...calls) => run.settle(pending('model')[0].id, turn({ calls }), { at });
  return Object.assign(run, {
    setup,
    pending,
    sayAt,
    say: (...calls) => sayAt(0, ...calls),
    approve: (id) => run.send({ type: 'decide', effectId: id, verdict: 'approved', by: 'ana' }),
    /** The results of the last turn, as the model sees them. */
    heard: () =>
      run.run.state.messages
        .at(-1)
        .results.map(({ content }) => (content[0] === '{' ? JSON.parse(content) : content)),
  });
}

describe('what is offered', () => {
  const names = ({ setup }) => setup.tools.map(({ name }) => name);
  const taught = ({ setup }) =>
    setup.tools.filter(({ schema }) => JSON.stringify(schema).includes('Kinds:')).map(({ name }) => name);

  test('only the allowlist grants a planning tool', () => {
    const run = planner({ allowedToolNamespaces: ['subagent:status'] });
    run.say(define());
    expect([names(run), run.heard()[0].error.code]).toEqual([['subagent:status'], 'TOOL_NOT_ALLOWED']);
  });

  test('a child gets no workflow tool, even if its grant names one', () => {
    const run = planner({}, { depth: 1, gates: [], tools: ['workflow:run', 'subagent:spawn'] });
    run.say(runIt({ workflow: GRAPH }));
    expect([names(run), run.heard()[0].error.code]).toEqual([['subagent:spawn'], 'TOOL_NOT_ALLOWED']);
  });

  test('the language is taught once, with an example that is valid', () => {
    expect(taught(planner())).toEqual(['workflow:define']);
    expect(taught(planner({ allowedToolNamespaces: ['subagent'] }))).toEqual(['subagent:spawn']);
    expect(checkGraph(EXAMPLE)).toMatchObject({ ok: true, notices: [] });
  });
});

describe('graphs', () => {
  test('a defined graph is recorded once, and runs by its id', () => {
    const run = planner();
    expect(JSON.stringify(run.say(define())).match(/"start":"n0"/g)).toHaveLength(1);
    expect(run.heard()).toEqual([{ workflow_id: 'w1' }]);

    run.say(runIt({ workflow_id: 'w1', board: { n: 1 } }));
    expect(run.pending('child')[0].input).toEqual({ workflow: GRAPH, board: { n: 1 } });
    run.settle('t2c1', { ok: true, value: OUTPUT });
    expect(run.heard()).toEqual([OUTPUT]);
  });

  test('a graph that fails gives its status and result beside the error', () => {
    const run = planner();
    run.say(runIt({ workflowRef: 'ship' }));
    const error = { code: 'WORKFLOW_HALTED', message: 'It halted.' };
    run.settle('t1c1', { ok: false, error, output: { workflow_status: 'halted', result: 7 } });
    expect(run.heard()).toEqual([{ error, workflow_status: 'halted', result: 7 }]);
  });

  const broken = row(assign('a', 1, { edges: { ok: 'x' } }), assign('b', 1, { edges: { ok: 'y' } }));
  const greedy = row(call('a', { server: 'pay', tool: 'send' }), {
    kind: 'subgraph',
    graph: row({ kind: 'agent', agentRef: 'b', instruction: 'Pay.' }),
  });
  test.each([
    ['defined', define],
    ['run inline', (workflow) => runIt({ workflow })],
    ['spawned', (workflow) => spawn({ workflow })],
  ])('a bad graph that is %s is refused with the path of each fault', (_, use) => {
    const run = planner();
    run.say(use(broken), use(greedy));
    expect(run.heard().map(({ error }) => [error.code, error.message.match(/^\$\S*/gm)])).toEqual([
      ['INVALID_DEFINITION', ['$.nodes.n0.edges.ok', '$.nodes.n1.edges.ok']],
      ['TOOL_NOT_ALLOWED', ['$.nodes.n0', '$.nodes.n1.graph.nodes.n0']],
    ]);
  });

  test.each([
    [runIt({}), 'TOOL_INVALID_ARGUMENTS'],
    [runIt({ workflowRef: 'a', workflow: GRAPH }), 'TOOL_INVALID_ARGUMENTS'],
    [runIt({ workflowRef: 'ship@1' }), 'TOOL_INVALID_ARGUMENTS'],
    [runIt({ workflow: GRAPH, resume: 'shop:key' }), 'TOOL_INVALID_ARGUMENTS'],
    [runIt({ workflow_id: 'constructor' }), 'DEFINITION_NOT_FOUND'],
    [patch({}), 'DEFINITION_NOT_FOUND'],
    [spawn({}), 'TOOL_INVALID_ARGUMENTS'],
    [spawn({ instruction: 'Help.', agentRef: 'other' }), 'TOOL_INVALID_ARGUMENTS'],
    [wait('t9c9'), 'INVALID_HANDLE'],
    [status('t1c1'), 'INVALID_HANDLE'],
  ])('%j gives %s', (asked, code) => {
    const run = planner();
    run.say(asked);
    expect([run.heard()[0].error.code, run.pending('child')]).toEqual([code, []]);
  });

  test('a patch grows the graph, and one that is refused leaves it as it was', () => {
    const run = planner();
    const paying = { add_nodes: { p: call('a', { server: 'pay', tool: 'send' }) } };
    run.say(define(), patch(paying), patch({ add_nodes: { n0: halt() } }), patch(GROWTH));
    expect(run.heard().slice(1)).toMatchObject([
      { error: { code: 'TOOL_NOT_ALLOWED' } },
      { error: { code: 'INVALID_DEFINITION', message: expect.stringContaining('$.patch.add_nodes.n0') } },
      { workflow_id: 'w1', notices: [expect.stringContaining('never taken')] },
    ]);
    run.say(runIt());
    const { nodes } = run.pending('child')[0].input.workflow;
    expect([Object.keys(nodes), nodes.n0.edges.timeout]).toEqual([
      [...Object.keys(GRAPH.nodes), 'more'],
      'more',
    ]);
  });
});

describe('gates', () => {
  const before = (...approvalNamespaces) => ({ approvalNamespaces, approvalMode: 'before' });

  test.each([runIt({ workflowRef: 'ship' }), spawn(), spawn({ workflow: GRAPH })])(
    'the child of %j gets its author’s tools, and its after gate',
    (asked) => {
      const run = planner({ approvalNamespaces: ['shop'], approvalMode: 'after', approvers: ['ops'] });
      run.say(asked);
      expect(run.pending('child')[0].grant).toMatchObject({
        tools: run.setup.tools.map(({ name }) => name),
        gates: [{ tools: ['shop'], groups: ['ops'] }],
      });
    },
  );

  test('a spawned copy asks before the call, and not again after it', () => {
    const gate = { approvalNamespaces: ['shop'], approvalMode: 'after' };
    const author = planner(gate);
    author.say(spawn());
    const copy = planner(gate, { depth: 1, ...author.pending('child')[0].grant });
    expect(ending(copy.say(SHOP))).toBe('task.opened');
    expect(ending(copy.approve('t1c1g1'))).toBe('tool.requested');
    expect(ending(copy.settle('t1c1', RESULT))).toBe('model.requested');
  });

  test('a child hands its limits on to its own sub-agents', () => {
    const run = planner({ subAgents: ['b'] }, { depth: 1, gates: [], tools: ['agent:b'] });
    run.say({ name: 'agent__b', args: { prompt: 'Pay.' } });
    expect(run.pending('child')[0].grant.tools).toEqual(['agent:b']);
  });

  test('an approver is shown the graph that will run, which no later patch of the turn changes', () => {
    const run = planner({ ...before('workflow:run'), parallelToolCalls: true });
    run.say(define(), runIt(), patch(GROWTH));
    expect([run.pending('task')[0].question.payload.workflow, run.pending('child')]).toEqual([GRAPH, []]);
    expect(types(run.approve('t1c2g1')).slice(1)).toEqual(['task.decided', 'child.started', 'agent.patched']);
    expect(run.pending('child')[0].input.workflow).toEqual(GRAPH);
  });

  test('a gate on workflow:run also holds a spawned graph, but no spawned copy', () => {
    const run = planner(before('workflow:run'));
    run.say(spawn(), spawn({ workflow: GRAPH }));
    expect([...run.pending('child'), ...run.pending('task')].map(({ id }) => id)).toEqual(['t1c1', 't1c2g1']);
  });

  test('nobody is asked about a bad graph, and the call behind it is still gated', () => {
    const run = planner(before('workflow'));
    expect(types(run.say(define({}), define())).slice(2)).toEqual(['agent.refused', 'task.opened']);
  });
});

describe('spawned children', () => {
  test('an instruction starts the same version of the agent, with the same inputs', () => {
    const run = planner();
    run.say(spawn());
    expect(run.heard()).toEqual([{ handle: 't1c1' }]);
    expect(run.pending('child')[0].input).toEqual({ agentRef: 'a@3', prompt: 'Help.', team: 'red' });
  });

  test('status answers at once, and await when the child has ended, as often as it is asked', () => {
    const run = planner();
    run.say(spawn(), runIt({ workflow: GRAPH, detach: true }));
    expect(ending(run.say(status('t1c1'), wait('t1c1'), wait('t1c2'), status('t1c2')))).toBe('agent.awaited');
    expect(types(run.settle('t1c2', { ok: true, value: OUTPUT }))).toEqual(['child.completed']);
    run.settle('t1c1', SAID);
    expect(run.heard()).toEqual([
      { status: 'running' },
      'Did it.',
      OUTPUT,
      { status: 'completed', result: OUTPUT },
    ]);
    run.say(wait('t1c1'));
    expect(run.heard()).toEqual(['Did it.']);
  });

  test.each([
    ['its model', {}, 'model'],
    ['a review', { approvalNamespaces: ['subagent'], approvalMode: 'after' }, 'task'],
  ])('a child that ends while the author waits for %s starts nothing', (_, fields, kind) => {
    const run = planner(fields);
    run.say(spawn());
    expect(types(run.settle('t1c1', SAID))).toEqual(['child.completed']);
    expect(run.pending(kind)).toHaveLength(1);
  });

  test('a failure waits for the model to ask, unless propagateToolErrors covers the spawn', () => {
    const failure = { ok: false, error: { code: 'LLM_ERROR', message: 'Broke.' } };
    const [calm, strict] = [planner(), planner({ propagateToolErrors: ['subagent'] })];
    for (const run of [calm, strict]) {
      run.say(spawn());
      run.say(status('t1c1'));
      run.settle('t1c1', failure);
    }
    calm.say(status('t1c1'), wait('t1c1'));
    expect(calm.heard()).toEqual([{ status: 'failed', error: failure.error }, { error: failure.error }]);
    expect(strict.view.error.code).toBe('LLM_ERROR');
  });

  test('a rejection in a child that nobody awaits ends its author', () => {
    const run = planner();
    run.say(spawn());
    expect(ending(run.settle('t1c1', REJECTED))).toBe('AGENT_REJECTED');
  });

  test('an answer cancels the children that are still running', () => {
    const run = planner();
    run.say(spawn());
    expect(run.say().slice(-2)).toMatchObject([
      { type: 'effect.cancelled', data: { id: 't1c1' } },
      { type: 'run.completed' },
    ]);
  });

  test.each([false, true])('at most 16 run at once (parallelToolCalls: %s)', (parallelToolCalls) => {
    const run = planner({ parallelToolCalls });
    run.say(...Array(16).fill(spawn()), runIt({ workflow: GRAPH, detach: true }));
    expect([run.pending('child').length, run.heard()[16].error.code]).toEqual([16, 'SPAWN_LIMIT']);
  });

  test('at most 60 start in a minute', () => {
    const run = planner({ maxIterations: 10 });
    for (let round = 0; round < 4; round++) {
      run.say(...Array(15).fill(spawn()));
      for (const { id } of run.pending('child')) run.settle(id, SAID);
    }
    run.sayAt(59_999, spawn());
    expect(run.heard()[0].error.code).toBe('SPAWN_LIMIT');
    run.sayAt(60_000, spawn());
    expect(run.heard()).toEqual([{ handle: 't6c1' }]);
  });

  test('granted tokens are not the author’s to spend until the child gives them back', () => {
    const run = planner({ maxTotalTokens: 400 });
    run.say(spawn(), spawn());
    expect(run.pending('child').map(({ grant }) => grant.maxTokens)).toEqual([100, 100]);
    expect(ending(run.say(status('t1c1')))).toBe('agent.polled');

    const usage = { inputTokens: 5, outputTokens: 5 };
    expect(ending(run.settle('t1c1', { ...SAID, usage }))).toBe('model.requested');
    expect(run.view.usage).toEqual({ inputTokens: 185, outputTokens: 25 });
  });
});
