import { describe, expect, test } from 'vitest';
import { begin } from '../flow.fixture.ts';
import { assign, call, DAY, from, halt, listen, row } from '../graphs.fixture.ts';

describe('a tool node', () => {
  test('tries again after its backoff, at a step for each try, and then takes the error edge', () => {
    const flow = begin(row(call('a', { writes: 'out', retry: { max: 2, backoff_ms: 500 } }))).fail('BUSY');
    expect([flow.pass(499).tags(), flow.pass(1).tags()]).toEqual([[], ['a']]);
    expect(flow.fail('BUSY').pass(500).fail('GONE').output).toMatchObject({
      steps: 4,
      result: { code: 'GONE' },
    });
  });

  test.each(['AGENT_REJECTED', 'TOOL_OUTCOME_UNKNOWN'])('does not try again after %s', (code) => {
    const flow = begin(row(call('a', { writes: 'out', retry: { max: 2 } }))).fail(code);
    expect(flow.result).toMatchObject({ code });
  });

  test('that names no registered tool takes the error edge', () => {
    expect(begin(row(call('a', { tool: 'other', writes: 'out' }))).result.code).toBe('TOOL_UNRESOLVED');
  });

  test('crashes the run when it emits a label that has no edge', () => {
    const flow = begin({ start: 'a', nodes: { a: call('a', { edges: { ok: 'b' } }), b: halt() } }).fail(
      'BUSY',
    );
    expect(flow.output).toMatchObject({
      workflow_status: 'crashed',
      reason: expect.stringContaining('no "error" edge from node "a"'),
    });
  });
});

describe('an infer node', () => {
  const rate = (more = {}) =>
    begin(
      row({
        kind: 'infer',
        prompt: 'Rate it.',
        reads: ['ticket'],
        schema: { score: 'number' },
        writes: 'out',
        ...more,
      }),
      { board: { ticket: 'Help', secret: 'hush' } },
    );

  test('shows the model only what it reads, and keeps fields beyond its schema', () => {
    const flow = rate();
    expect(flow.question().messages[0].text).toMatch(/Rate it\.[^]*\{"ticket":"Help"\}$/);
    expect(flow.say('```json\n{"score":1,"why":"x"}\n```').result).toEqual({ score: 1, why: 'x' });
  });

  test('asks again once, with the fault, and then takes the error edge', () => {
    const flow = rate().say('{"score":"high"}');
    expect(flow.question().messages.at(-1).text).toContain('score');
    expect(flow.say('{}').output).toMatchObject({ tokens: 20, result: { code: 'LLM_ERROR' } });
  });

  test('names the check that an answer does not meet', () => {
    const flow = rate({ check: 'score >= 0.0 && score <= 1.0', retries: 2 }).say('no').say('{"score":7}');
    expect(flow.question().messages.at(-1).text).toContain('score <= 1.0');
    expect(flow.say('{"score":1}').result).toEqual({ score: 1 });
  });
});

describe('a semantic branch', () => {
  const semantic = { prompt: 'Good?', choices: { ok: 'yes', 'not ok': 'no' } };
  const judge = (more = {}) => {
    const ends = { yes: halt(), no: halt(undefined, 'refused'), other: halt(undefined, 'cancelled') };
    return begin({
      start: 'if',
      nodes: { if: { kind: 'branch', semantic, default: 'other', ...more }, ...ends },
    });
  };
  const endOf = (flow) => flow.events.findLast(({ type }) => type === 'workflow.entered').data.node;

  test.each([
    [' ok\n', 'yes'],
    ['It is NOT OK.', 'no'],
    ['Perhaps.', 'other'],
  ])('reads %j as %s', (answer, end) => expect(endOf(judge().say(answer))).toBe(end));

  test('asks no model when a case holds, and takes its default when it has none', () => {
    expect(endOf(judge({ cases: [{ when: { op: 'all', preds: [] }, goto: 'no' }] }))).toBe('no');
    const flow = judge({ agentRef: 'nobody' });
    expect([endOf(flow), flow.run.warnings]).toEqual([
      'other',
      [expect.stringContaining('took its default')],
    ]);
  });
});

test('an agent node passes its limits on, and puts an answer that is JSON on the board as that', () => {
  const limits = { max_steps: 3, max_tokens: 500, deadline_ms: 9000 };
  const flow = begin(
    row({ kind: 'agent', instruction: 'Fetch.', output_contract: 'An object.', limits, writes: 'out' }),
    { maxTokens: 400 },
  );
  const [child] = flow.pending('child');
  expect(child).toMatchObject({
    input: { agentRef: 'worker', prompt: expect.stringContaining('An object.') },
    grant: { maxTurns: 3, maxTokens: 400, withinMs: 9000 },
  });
  expect(flow.answer({ text: '{"id":1}' }, child).result).toEqual({ id: 1 });
});

describe('a wait', () => {
  test('writes nothing when it times out', () => {
    expect(begin(row(listen('u://1'))).pass(DAY).output).toMatchObject({
      halt_status: 'deadline',
      result: null,
    });
  });

  test('in a loop misses no signal that comes while the loop is busy', () => {
    const flow = begin(row(listen('u://1'), call(from('heard'), { edges: { ok: 'n0' } })));
    flow.signal('u://1', 'a').signal('u://1', 'b').signal('u://1', 'c');
    expect([flow.tags(), flow.answer(1).tags(), flow.answer(1).tags(), flow.answer(1).tags()]).toEqual([
      ['a'],
      ['b'],
      ['c'],
      [],
    ]);
  });

  test('takes no signal for which it has no room, and keeps those that it took', () => {
    const flow = begin(row(listen('u://1'), call(from('heard', '/0'), { edges: { ok: 'n0' } })));
    const load = 'x'.repeat(1_000_000);
    for (let tag = 0; tag < 17; tag++) flow.signal('u://1', [tag, load]);
    const { seq } = flow.run;
    expect(flow.signal('u://1', [17, load]).run.seq).toBe(seq);
    expect(flow.answer(1).tags()).toEqual([1]);
  });

  test('stops listening once the graph cannot come back to it', () => {
    const flow = begin(row(listen('u://1'), call('a'))).signal('u://1', 1);
    expect(flow.pending('watch')).toEqual([]);
  });

  test('hears a signal with one id once', () => {
    const flow = begin(
      row(listen('u://1', { writes_mode: 'append' }), listen('u://1', { writes_mode: 'append' })),
    );
    const again = { type: 'signal', uri: 'u://1', signalId: 'same', value: 1 };
    expect(flow.send(again).send(again).signal('u://1', 2).result).toEqual([1, 2]);
  });

  test('goes on only for content that meets its condition', () => {
    const flow = begin(
      row(listen('u://1', { condition: { op: 'gt', pointer: '/n', value: from('least') } })),
      { board: { least: 1 } },
    );
    expect(flow.signal('u://1', { n: 1 }).signal('u://1', { n: 2 }).result).toEqual({ n: 2 });
  });
});

describe('a human node', () => {
  const gate = (more = {}) =>
    row({ kind: 'human', payload: 'Ship?', timeout_ms: DAY, writes: 'out', ...more });

  test('asks the group approvers, and takes the timeout edge when nobody replies', () => {
    const flow = begin(gate());
    expect(flow.pending('task')).toMatchObject([{ groups: ['approvers'], expiresAt: DAY }]);
    expect(flow.pass(DAY).output.halt_status).toBe('deadline');
  });

  test('takes the error edge for a payload that does not resolve', () => {
    expect(begin(gate({ payload: from('nothing') })).result.code).toBe('REFERENCE_ERROR');
  });
});

describe('a subgraph', () => {
  const inline = (graph) => begin(row({ kind: 'subgraph', graph, writes: 'out' }), { board: { outer: 1 } });

  test('starts on an empty board, and is ok only if it completed', () => {
    expect(inline(row(assign('x', { ...from('outer'), default: 'none' }))).output).toMatchObject({
      workflow_status: 'completed',
      result: 'none',
    });
    expect(inline({ start: 'h', nodes: { h: halt(undefined, 'refused') } }).result.code).toBe(
      'WORKFLOW_HALTED',
    );
  });

  const spawn = (writes) => ({ kind: 'subgraph', async: true, graph: row(assign('x', 1)), writes });
  const join = (more = {}) => ({
    kind: 'join',
    handles: [from('a'), from('b')],
    timeout_ms: 100,
    writes: 'all',
    ...more,
  });

  test('that outlasts a join goes on, and can be joined again', () => {
    const flow = begin(row(spawn('a'), spawn('b'), join({ edges: { timeout: 'n3' } }), join()));
    const [a, b] = flow.pending('child');
    flow.answer({ result: 'B' }, b).pass(100);
    expect(flow.events.findLast(({ type }) => type === 'workflow.wrote').data.value).toMatchObject([
      { handle: a.id, code: 'STILL_RUNNING' },
      'B',
    ]);
    expect(flow.answer({ result: 'A' }, a).result).toEqual(['A', 'B']);
  });

  test("that is async is charged to its parent's step budget when it ends", () => {
    const flow = begin(row(spawn('a'), spawn('b'), join()), { maxSteps: 20 });
    for (const child of flow.pending('child')) flow.answer({ workflow_status: 'completed', steps: 9 }, child);
    expect(flow.output).toMatchObject({ workflow_status: 'exhausted', steps: 21 });
  });

  test('that fails leaves a marker in its place', () => {
    const flow = begin(row(spawn('a'), spawn('b'), join()));
    const [a, b] = flow.pending('child');
    expect(flow.fail('WORKFLOW_CRASHED', a).answer({ result: 'B' }, b).output).toMatchObject({
      halt_status: 'crashed',
      result: [{ handle: a.id, error: 'No.' }, 'B'],
    });
  });

  test('is refused while 16 others are running', () => {
    const flow = begin(row({ ...spawn('all'), writes_mode: 'append', edges: { ok: 'n0' } }));
    expect([
      flow.events.find(({ type }) => type === 'workflow.failed').data.error.code,
      flow.events.filter(({ type }) => type === 'child.started').length,
    ]).toEqual(['SPAWN_LIMIT', 16]);
  });
});
