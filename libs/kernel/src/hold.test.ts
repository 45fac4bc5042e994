import { describe, expect, test } from 'vitest';
import { childStart } from './child.ts';
import { drive, types } from './run.fixture.ts';
import { idempotencyKey } from './run.ts';

const CALL = { type: 'tool.requested', data: { id: 'call', tool: 'pay:send', args: { amount: 10 } } };
const CHILD = {
  type: 'child.started',
  data: { id: 'call', type: 'case:start', input: {}, grant: { gates: [] } },
};
const TIMER = { type: 'timer.armed', data: { id: 'race', dueAt: 1000 } };

/** Asks for these effects, and has each of these groups approve a call. When its timer fires, it cancels the call. */
function running(setup, groups = ['finance'], start = {}) {
  const machine = {
    initial: null,
    evolve: (state) => state,
    approvers: () => ['ops'],
    nextApproval(_, { args = {}, approvedBy = [] }) {
      const group = groups.find((each) => !approvedBy.some((panel) => panel.groups.includes(each)));
      const question = { kind: 'approval', mode: 'before', call: { tool: 'pay:send', args } };
      return group && { groups: [group], expiresAt: 5000, question };
    },
    decide(_, input) {
      if (input.type === 'start') return input.setup;
      if (input.type === 'fork') return [];
      if (input.effect.kind === 'timer') return [{ type: 'effect.cancelled', data: { id: 'call' } }];
      return [{ type: 'resumed', data: { id: input.effect.id, code: input.outcome.error?.code } }];
    },
  };
  const run = drive(machine, { setup, start });
  const decide = (verdict, more = {}) => {
    const { id } = run.run.pending.find(({ kind }) => kind === 'task');
    return run.send({ type: 'decide', effectId: id, by: 'ann', verdict, ...more });
  };
  return Object.assign(run, { decide, fire: () => run.send({ type: 'wake', effectId: 'race', attempt: 1 }) });
}

describe('a call that a gate covers', () => {
  test('waits on its task alone, and no worker can claim or settle it', () => {
    const run = running([CALL]);
    expect(run.view.waitingOn).toMatchObject({ tasks: ['r.callg1'], queues: [] });
    expect(run.send({ type: 'claim-call', effectId: 'call', attempt: 1, by: 'w' })).toEqual([]);
    expect(run.settle('call', { ok: true, value: 'paid' })).toEqual([]);
  });

  test('is queued once every gate has approved, and an edit asks the earlier gates again', () => {
    const run = running([CALL], ['finance', 'legal']);
    const asked = () => run.run.pending.find(({ kind }) => kind === 'task')?.groups;
    run.decide('approved');
    expect(asked()).toEqual(['legal']);
    run.decide('approved', { args: { amount: 7 } });
    expect([asked(), run.view.waitingOn.queues]).toEqual([['finance'], []]);
    run.decide('approved');
    expect([run.view.waitingOn.queues, run.run.pending]).toMatchObject([
      ['tool.pay'],
      [{ args: { amount: 7 } }],
    ]);
  });

  test('is not asked about again when its task was reassigned', () => {
    const run = running([CALL]);
    run.send({ type: 'reassign', effectId: 'callg1', by: 'root', groups: ['deputies'] });
    run.decide('approved');
    expect(run.view.waitingOn).toMatchObject({ tasks: [], queues: ['tool.pay'] });
  });

  test.each([
    ['rejected', 'AGENT_REJECTED'],
    ['revised', 'TOOL_SENT_BACK'],
  ])('fails when it is %s', (verdict, code) => {
    expect(running([CALL]).decide(verdict).at(-1).data).toEqual({ id: 'call', code });
  });

  test('fails when nobody decides in time', () => {
    const events = running([CALL]).send({ type: 'wake', effectId: 'callg1', attempt: 1 });
    expect(events.at(-1).data).toEqual({ id: 'call', code: 'AGENT_APPROVAL_TIMEOUT' });
  });

  test('is not held again if its machine has already asked', () => {
    const asked = { ...CALL, data: { ...CALL.data, gatedBy: { groups: ['finance'] } } };
    expect(running([asked]).view.waitingOn).toMatchObject({ tasks: [], queues: ['tool.pay'] });
  });

  test('needs every approval again in a fork', () => {
    const run = running([CALL], ['finance', 'legal']);
    run.decide('approved');
    run.send({ type: 'fork', start: { ...run.run.start, id: 'fork' }, asOf: 0, prelude: [] });
    run.decide('approved');
    expect(run.run.pending.find(({ kind }) => kind === 'task').groups).toEqual(['finance']);
  });

  test('starts no child until it is approved', () => {
    const run = running([CHILD]);
    expect(run.view.waitingOn.children).toEqual([]);
    run.decide('approved');
    expect(run.view.waitingOn.children).toEqual(['r~call']);
  });

  test("that fails after it may have acted is put to the gate's people, and one that never ran is sent again", () => {
    const fault = { ok: false, error: { code: 'X', message: 'No.' }, retry: 'transient' };
    const run = running([CALL]);
    run.decide('approved');
    expect(types(run.settle('call', { ...fault, safeToRepeat: true }))).toEqual(['call.deferred']);
    run.send({ type: 'wake', effectId: 'call', attempt: 1 });
    expect(run.settle('call', fault, { attempt: 2 }).at(-1).data).toMatchObject({
      groups: ['finance'],
      question: { kind: 'unknown-outcome' },
    });
  });
});

describe('a call that its machine cancels', () => {
  test('takes the task that holds it along, and leaves no warning, since it never ran', () => {
    const run = running([CALL, TIMER]);
    run.fire();
    expect([run.run.pending, run.view.warnings]).toEqual([[], undefined]);
  });

  test('takes the question about its outcome along, and the run names it', () => {
    const run = running([CALL, TIMER], []);
    for (const by of ['w1', 'w2']) run.send({ type: 'claim-call', effectId: 'call', attempt: 1, by });
    run.fire();
    expect([run.run.pending, run.view.warnings]).toEqual([[], [expect.stringContaining('pay:send')]]);
  });
});

test("a child is bound by its parent's inherited gates, whatever the machine grants", () => {
  const [outer, inner] = ['finance', 'legal'].map((group) => ({ tools: ['pay'], groups: [group] }));
  const child = { ...CHILD, data: { ...CHILD.data, gates: [outer, inner] } };
  const { run } = running([child], [], { parent: { gates: [outer] } });
  expect(childStart(run, run.pending[0]).parent.gates).toEqual([outer, inner]);
});

test('a run that takes the id of an expired one has other idempotency keys', () => {
  const machine = { initial: null, evolve: (state) => state, decide: () => [CALL] };
  const keys = [1000, 2000].map((at) => idempotencyKey(drive(machine, { at }).run, CALL.data));
  expect(new Set(keys).size).toBe(2);
});
