import { describe, expect, test } from 'vitest';
import { drive } from '../../../kernel/src/run.fixture.ts';
import { call, row } from './graphs.fixture.ts';
import { workflow } from './machine.ts';
import { setUpWorkflow } from './setup.ts';

const gate = (tools, when?) => ({ tools, ...(when && { when }), groups: ['ops'], timeoutSeconds: 0 });
const agent = (agentRef?) => ({ kind: 'agent', agentRef, instruction: 'Help.' });
const STATE = ['kv:state.put', 'kv:state.get'];

function granted(graph, tools, gates = []) {
  const { setup } = setUpWorkflow(graph, {
    input: {},
    hash: '',
    agentRef: 'worker',
    allowed: tools,
    gates,
    capabilities: [],
    modelOf: () => ({ provider: 'openai', model: 'm' }),
    ownerOf: (uri) => (uri.startsWith('kv://') ? 'kv' : undefined),
  });
  return drive(workflow, {
    setup,
    start: { type: 'workflow:run', input: {}, parent: { depth: 1, tools, gates } },
  });
}

const decide = (run, verdict, more = {}) =>
  run.send({ type: 'decide', effectId: run.run.pending[0].id, verdict, by: 'ana', ...more });

describe('a graph is refused if it', () => {
  const saving = { ...row(agent()), checkpoint: { server: 'kv', key: 'k' } };
  const watching = row({ kind: 'wait', on_uri: 'kv://a', timeout_ms: 1 });

  test.each([
    ['names an agent that its author cannot', row(agent('b')), [['agent:c']], [['agent:b']]],
    ['pins a version of a sub-agent', row(agent('b@1')), [['agent:b']], [['agent:b@1']]],
    ['unpins one', row(agent('b')), [['agent:b@1']], [['agent:run']]],
    ['pins a version through agent:run', row(agent('b@1')), [['agent:run']], [['agent']]],
    ['checkpoints to a server out of reach', saving, [['shop:do']], [STATE]],
    ['checkpoints through a gate', saving, [STATE, [gate(['kv'])]], [STATE, [gate(['pay'])]]],
    ['checkpoints where a condition might gate it', saving, [STATE, [gate([], 'args.seq > 1')]], [STATE]],
    ['watches a server out of reach', watching, [['shop:do']], [STATE]],
    [
      'watches a server whose tools are all gated',
      watching,
      [STATE, [gate(['kv'])]],
      [STATE, [gate([STATE[0]])]],
    ],
  ])('%s', (_, graph, narrow, wide) => {
    expect(() => granted(graph, ...narrow)).toThrow(expect.objectContaining({ code: 'TOOL_NOT_ALLOWED' }));
    expect(granted(graph, ...wide).view.error).toBeUndefined();
  });
});

test.each([
  ['an agent node', agent('b')],
  ['the configured agent', agent()],
  ['a sub-agent tool', call('', { server: 'agent', tool: 'b', args: { prompt: 'Help.' } })],
  ['agent:run', call('', { server: 'agent', tool: 'run', args: { agentRef: 'c', prompt: 'Help.' } })],
  ['workflow:run', call('', { server: 'workflow', tool: 'run', args: { workflowRef: 'ship' } })],
  ['an async subgraph', { kind: 'subgraph', async: true, graph: row(agent()) }],
])('%s hands the tools and gates on', (_, node) => {
  const [tools, gates] = [['agent:b', 'agent:run', 'workflow:run'], [gate(['pay'])]];
  const { started } = granted(row(node), tools, gates);
  expect(started.find(({ type }) => type === 'child.started').data.grant).toMatchObject({ tools, gates });
});

describe('an agent node', () => {
  test.each([
    ['b', ['agent:b'], gate(['agent:b']), 'agent:b'],
    ['b', ['agent:b', 'agent:run'], gate([], 'tool == "agent:b"'), 'agent:b'],
    ['b', ['agent:run'], gate(['agent:run'], 'args.agentRef == "b"'), 'agent:run'],
    [undefined, [], gate(['agent']), 'agent:worker'],
  ])('for %s, given %j, waits at the gate %j', (ref, tools, inherited, tool) => {
    const run = granted(row(agent(ref)), tools, [inherited]);
    expect(run.run.pending).toMatchObject([{ kind: 'task', question: { call: { tool } } }]);
    decide(run, 'approved');
    expect(run.run.pending).toMatchObject([
      { kind: 'child', input: { agentRef: ref ?? 'worker', prompt: 'Help.' } },
    ]);
  });

  test('runs the prompt as its approver edited it', () => {
    const run = granted(row(agent('b')), ['agent:b'], [gate(['agent'])]);
    decide(run, 'approved', { args: { prompt: 'Only look.' } });
    expect(run.run.pending).toMatchObject([{ input: { agentRef: 'b', prompt: 'Only look.' } }]);
  });

  test('that is rejected ends the graph, whatever its error edge', () => {
    const run = granted(row(agent('b')), ['agent:b'], [gate(['agent'])]);
    decide(run, 'rejected');
    expect(run.view.error.code).toBe('AGENT_REJECTED');
  });
});

describe('one approval is spent once', () => {
  const legal = { ...gate(['agent']), groups: ['legal'] };

  test('a call that is tried again asks again', () => {
    const run = granted(row({ ...agent('b'), retry: { max: 1 } }), ['agent:b'], [gate(['agent'])]);
    decide(run, 'approved');
    expect(run.run.pending).toMatchObject([{ kind: 'child', gatedBy: { groups: ['ops'] } }]);
    run.settle(run.run.pending[0].id, { ok: false, error: { code: 'LLM_ERROR', message: 'No.' } });
    run.send({ type: 'wake', effectId: run.run.pending[0].id, attempt: 1 });
    expect(run.run.pending).toMatchObject([{ kind: 'task' }]);
  });

  test('a fork collects its own', () => {
    const gates = [gate(['agent']), legal];
    const run = granted(row(agent('b')), ['agent:b'], gates);
    decide(run, 'approved');
    const start = { id: 'f', type: 'workflow:run', input: {}, fork: { grant: { gates } } };
    run.send({ type: 'fork', start, asOf: 0, prelude: [] });
    decide(run, 'approved');
    expect(run.run.pending).toMatchObject([{ kind: 'task', groups: ['ops'] }]);
  });
});
