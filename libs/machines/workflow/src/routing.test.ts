import { expect, test } from 'vitest';
import { begin } from './flow.fixture.ts';
import { assign, call, halt, listen, row } from './graphs.fixture.ts';

const fork = (branch) => ({
  start: 'route',
  nodes: {
    route: { kind: 'branch', default: 'no', ...branch },
    yes: assign('way', 'yes', { edges: { ok: 'end' } }),
    other: assign('way', 'other', { edges: { ok: 'end' } }),
    no: assign('way', 'default', { edges: { ok: 'end' } }),
    end: halt('way'),
  },
});
const judging = (choices) => begin(fork({ semantic: { prompt: 'Pay?', choices } }));
const testing = (when, board) => begin(fork({ cases: [{ when, goto: 'yes' }] }), { board });

test.each([
  ['I cannot approve this. deny', { approve: 'yes', deny: 'other' }, 'default'],
  ['I disapprove.', { approve: 'yes', deny: 'other' }, 'default'],
  ['**Approve**.', { approve: 'yes', deny: 'other' }, 'yes'],
  ['It is not ok.', { ok: 'yes', 'not ok': 'other' }, 'other'],
  ['Either ok or not ok.', { ok: 'yes', 'not ok': 'other' }, 'default'],
  ['Use c++ here', { 'c++': 'yes', go: 'other' }, 'yes'],
  ['结论是批准。', { 批准: 'yes', 拒绝: 'other' }, 'yes'],
])('the answer %j to the choices %j leads to %s', (answer, choices, way) => {
  expect(judging(choices).say(answer).result).toBe(way);
});

test('a semantic branch whose model fails takes its default, with a warning', () => {
  const flow = judging({ approve: 'yes' });
  flow.fail('LLM_ERROR', flow.pending('model')[0]);
  expect([flow.result, flow.run.warnings]).toEqual(['default', [expect.stringContaining('LLM_ERROR')]]);
});

test.each([
  ['gt', '9000', 'yes'],
  ['gt', '1000.00', 'default'],
  ['gte', '1000.00', 'yes'],
  ['gt', '1000.000000000000000001', 'yes'],
  ['lt', '-0.5', 'yes'],
  ['lte', '1001', 'default'],
  ['gt', 1e30, 'yes'],
])('%s compares %j with 1000 as a number', (op, amount, way) => {
  const flow = testing({ op, key: 'amount', value: 1000 }, { amount });
  expect([flow.result, flow.run.warnings]).toEqual([way, []]);
});

test.each([
  [{ op: 'gt', key: 'amount', value: 1000 }, { amount: '9,000' }, '"gt" cannot compare the value at amount'],
  [{ op: 'gt', key: 'amount', value: 1000 }, { amount: '' }, 'cannot compare'],
  [{ op: 'gt', key: 'amount', value: 1000 }, {}, 'nothing at amount'],
  [{ op: 'gt', key: 'amount', value: { $from: 'limit' } }, { amount: 1 }, 'nothing at limit'],
  [{ op: 'starts_with', key: 'id', value: '4' }, { id: 42 }, 'cannot compare'],
  [{ op: 'len', key: 'id', min: 1 }, { id: 42 }, 'cannot compare'],
  [{ op: 'cel', expr: 'amount > 1000' }, { amount: '9000' }, '"amount > 1000" failed'],
])('%j on %j is false, and leaves a warning', (when, board, why) => {
  const flow = testing(when, board);
  expect([flow.result, flow.run.warnings]).toEqual(['default', [expect.stringContaining(why)]]);
});

test('a test that "exists" guards leaves no warning', () => {
  const preds = [
    { op: 'exists', key: 'amount' },
    { op: 'gt', key: 'amount', value: 1 },
  ];
  expect(testing({ op: 'all', preds }, {}).run.warnings).toEqual([]);
});

test.each([
  ['append', [{ a: 1 }, { b: 2 }]],
  ['union', [{ a: 1 }, { b: 2 }]],
  ['merge', { a: 1, b: 2 }],
])('a node that fails leaves what %s has collected', (writes_mode, collected) => {
  const step = call('x', { writes: 'rows', writes_mode });
  const flow = begin(row(step, step, step))
    .answer({ a: 1 })
    .answer({ b: 2 })
    .fail('NO_STOCK');
  expect(flow.output).toMatchObject({ halt_status: 'crashed' });
  expect([flow.result, flow.run.warnings]).toEqual([collected, [expect.stringContaining('"n2" failed')]]);
});

test('a failure before the first row does not spoil the later ones', () => {
  const step = call('x', { writes: 'rows', writes_mode: 'append' });
  expect(
    begin(row({ ...step, edges: { error: 'n1' } }, step))
      .fail('NO_STOCK')
      .answer(1).result,
  ).toEqual([1]);
});

test('a wait listens to the URI that its template gives at each visit', () => {
  const graph = row(listen('done://acme/${job}', { writes: 'job', edges: { updated: 'n0' } }));
  const flow = begin(graph, { board: { job: 7 } });
  const watched = () => flow.pending('watch').map(({ uri }) => uri);
  expect(watched()).toEqual(['done://acme/7']);
  flow.signal('done://acme/7', 'next');
  expect(watched()).toEqual(['done://acme/next']);
});

test('a URI that cannot be filled in is an error at its node', () => {
  expect(begin(row(listen('done://${job}'))).result).toMatchObject({ code: 'EXPRESSION_ERROR' });
});

test('an infer node stops asking at the cap of its spec', () => {
  const infer = { kind: 'infer', prompt: 'How many?', schema: { n: 'number' }, retries: 3, writes: 'out' };
  const flow = begin(row(infer), {}, { caps: { maxTokens: 20 } })
    .say('Some.')
    .say('Many.');
  expect(flow.result).toMatchObject({ code: 'AGENT_TOKEN_BUDGET' });
});

test('a signal answers a question only from the groups that its task is addressed to by then', () => {
  const flow = begin(
    row({ kind: 'human', approvers: ['finance'], reply_uri: 'ok://', timeout_ms: 1000, writes: 'by' }),
  );
  const send = (group) =>
    flow.send({ type: 'signal', uri: 'ok://', signalId: group, value: group, groups: [group] });
  send('sales');
  flow.send({ type: 'reassign', effectId: flow.pending('task')[0].id, groups: ['legal'], by: 'ada' });
  send('finance');
  expect(send('legal').result).toBe('legal');
});
