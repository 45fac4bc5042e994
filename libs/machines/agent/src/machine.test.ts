import { describe, expect, test } from 'vitest';
import { drive, types } from '../../../kernel/src/run.fixture.ts';
import { ending, loop, RESULT, setUp, tool, turn } from './loop.fixture.ts';
import { agent } from './machine.ts';

const calling = (...names) => turn({ calls: names.map((name) => ({ name, args: { prompt: 'Help.' } })) });

describe('the top of a turn', () => {
  const spent = {
    maxIterations: 1,
    approvalNamespaces: ['pay'],
    approvalMode: 'after',
    deadlineSeconds: 1,
    maxTotalTokens: 1,
  };

  test.each([
    ['the turn cap', spent, 'AGENT_MAX_ITERATIONS'],
    ['then the review', { ...spent, maxIterations: 2 }, 'task.opened'],
    ['then the deadline', { deadlineSeconds: 1, maxTotalTokens: 1 }, 'AGENT_TIMEOUT'],
    ['then the budget', { maxTotalTokens: 100 }, 'AGENT_TOKEN_BUDGET'],
    ['and then asks the model', { maxTotalTokens: 101 }, 'model.requested'],
  ])('checks %s', (_, fields, outcome) => {
    const run = loop(fields);
    run.settle('t1', calling('pay__send'));
    expect(ending(run.settle('t1c1', RESULT, { at: 1000 }))).toBe(outcome);
  });
});

test('no call is dispatched after the deadline, even if its timer is late', () => {
  const events = loop({ deadlineSeconds: 1 }).settle('t1', calling('pay__send'), { at: 1000 });
  expect([ending(events), types(events).includes('tool.requested')]).toEqual(['AGENT_TIMEOUT', false]);
});

test('an answer on the last turn, or past the budget, is still the answer', () => {
  const run = loop({ maxIterations: 1, maxTotalTokens: 1 });
  run.settle('t1', turn({ text: 'Yes.' }));
  expect(run.view.output).toEqual({ text: 'Yes.' });
});

test('a paused turn counts, and its text is part of the answer', () => {
  const run = loop({});
  expect(run.settle('t1', turn({ text: 'Half ', paused: true })).at(-1).data.id).toBe('t2');
  run.settle('t2', turn({ text: 'whole.' }));
  expect(run.view.output).toEqual({ text: 'Half whole.' });
});

test('a structured answer may come in a code block', () => {
  const run = loop({ outputSchema: { type: 'object' } });
  run.settle('t1', turn({ text: '```json\n{"a":1}\n```\n' }));
  expect(run.view.output.data).toEqual({ a: 1 });
});

test('a budget that cannot be counted gives one warning', () => {
  const run = loop({ maxTotalTokens: 100 });
  for (const id of ['t1', 't2'])
    run.settle(id, { ...turn({ paused: true, usage: undefined }), usage: undefined });
  expect(run.view.warnings).toEqual([expect.stringContaining('no token usage')]);
});

test("a connector cannot end the run by using a child's code", () => {
  const run = loop({});
  run.settle('t1', calling('pay__send'));
  expect(ending(run.settle('t1c1', { ok: false, error: { code: 'AGENT_REJECTED', message: '' } }))).toBe(
    'model.requested',
  );
});

test('children that run together are granted less than remains', () => {
  const run = loop({ subAgents: ['b'], parallelToolCalls: true, maxTotalTokens: 1000 });
  const started = run
    .settle('t1', calling('agent__b', 'agent__b'))
    .filter(({ type }) => type === 'child.started');
  expect(started.map(({ data }) => data.grant.maxTokens)).toEqual([300, 300]);
});

test('a child that was granted nothing makes no model call', () => {
  const { started } = loop({}, { parent: { depth: 1, maxTokens: 0, gates: [] } });
  expect(types(started)).toEqual(['run.started', 'agent.started', 'run.failed']);
});

test.each([
  ['a pinned version', 'agent__b_2', { prompt: 'Pay.' }],
  ['agent:run', 'agent__run', { agentRef: 'b', prompt: 'Pay.' }],
])('a gate on a sub-agent also holds for %s', (_, name, args) => {
  const gate = { approvalNamespaces: ['agent:b'], approvalMode: 'before' };
  const run = loop({ ...gate, allowedToolNamespaces: ['agent'], subAgents: ['b@2'] });
  expect(types(run.settle('t1', turn({ calls: [{ name, args }] })))).toEqual([
    'model.completed',
    'agent.turn',
    'task.opened',
  ]);
});

test('a model cannot name a version, which might be one from before a gate', () => {
  const call = { name: 'agent__run', args: { agentRef: 'payer@1', prompt: 'Pay.' } };
  const events = loop({ allowedToolNamespaces: ['agent'] }).settle('t1', turn({ calls: [call] }));
  expect(events[2]).toMatchObject({
    type: 'agent.refused',
    data: { error: { code: 'TOOL_INVALID_ARGUMENTS' } },
  });
});

test('names that providers would refuse, or confuse, get aliases that lead back to their tools', () => {
  const names = ['pay:a.b', 'pay:a_b', `pay:${'x'.repeat(80)}1`, `pay:${'x'.repeat(80)}2`];
  const setup = setUp({ parallelToolCalls: true }, names.map(tool));
  const aliases = setup.tools.map(({ alias }) => alias);
  const requested = drive(agent, { setup })
    .settle('t1', calling(...aliases))
    .filter(({ type }) => type === 'tool.requested');

  expect(aliases.filter((alias) => !/^[a-zA-Z_][\w-]{0,63}$/.test(alias))).toEqual([]);
  expect(requested.map(({ data }) => data.tool)).toEqual(names);
});
