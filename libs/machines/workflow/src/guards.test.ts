import { expect, test } from 'vitest';
import { begin } from './flow.fixture.ts';
import { assign, call, compute, each, halt, listen, row } from './graphs.fixture.ts';

const counting = () => row(compute('n', 'n + 1', { edges: { ok: 'n0' } }));
const endOf = ({ run: { end } }) => [end.data.error.code, end.data.output.reason];

test('the step budget ends a run, also from inside a foreach', () => {
  expect(endOf(begin(counting(), { board: { n: 0 }, maxSteps: 5 }))).toEqual([
    'WORKFLOW_EXHAUSTED',
    'steps: the run has taken 5 steps, at node "n0".',
  ]);
  const flow = begin(row(each([1, 2, 3], row(assign('x', 1)), { on_error: 'continue' })), { maxSteps: 5 });
  expect(endOf(flow)).toEqual(['WORKFLOW_EXHAUSTED', expect.stringContaining('main/n0[1]')]);
});

test('a storm of retries cannot outrun the step budget', () => {
  const flow = begin(row(call('a', { retry: { max: 5 } })), { maxSteps: 2 })
    .fail('BUSY')
    .fail('BUSY');
  expect(flow.output).toMatchObject({ workflow_status: 'exhausted', steps: 2 });
});

test('the token pool ends a run at the next node', () => {
  const infer = { kind: 'infer', prompt: 'Go.', schema: {} };
  expect(endOf(begin(row(infer, infer), { maxTokens: 10 }).say('{}'))).toEqual([
    'WORKFLOW_EXHAUSTED',
    expect.stringMatching(/^tokens: .*"n1"/),
  ]);
});

test('the deadline ends a run, and withdraws its call', () => {
  const flow = begin(row(call('a')), { deadlineSeconds: 2 }).pass(2000);
  expect([...endOf(flow), flow.tags()]).toEqual([
    'WORKFLOW_EXHAUSTED',
    expect.stringMatching(/^deadline:/),
    [],
  ]);
});

test('a node may be entered 100 times', () => {
  const flow = begin(counting(), { board: { n: 0 } });
  expect([...endOf(flow), flow.output.steps]).toEqual([
    'WORKFLOW_LOOP_DETECTED',
    expect.stringContaining('"n0"'),
    100,
  ]);
});

test('coming back to a node with an unchanged board is a stall', () => {
  const flow = begin(row(assign('x', 1), assign('y', 2, { edges: { ok: 'n0' } })));
  expect([...endOf(flow), flow.output.steps]).toEqual([
    'WORKFLOW_STALLED',
    expect.stringMatching(/^progress:/),
    4,
  ]);
});

test('waking from a wait, also a nested one, resets both guards', () => {
  const flow = begin(
    row(assign('x', 1), { kind: 'subgraph', graph: row(listen('u://1')), edges: { ok: 'n0' } }),
  );
  for (let turn = 0; turn < 150; turn++) flow.signal('u://1', 'same');
  expect(flow.output).toBeUndefined();
});

test.each([
  'refused',
  'exhausted_steps',
  'exhausted_tokens',
  'deadline',
  'stalled',
  'loop_detected',
  'cancelled',
  'crashed',
])('a halt as %s fails the run as halted, and keeps its result', (status) => {
  const flow = begin({ start: 'h', nodes: { h: halt('x', status) } }, { board: { x: 1 } });
  expect(flow.run.end.data).toMatchObject({
    error: { code: 'WORKFLOW_HALTED' },
    output: { workflow_status: 'halted', halt_status: status, result: 1 },
  });
});
