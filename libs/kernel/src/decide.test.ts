import { describe, expect, test } from 'vitest';
import { drive, types } from './run.fixture.ts';
import { taskRefusal } from './task/refusal.ts';

/** Asks for the effects in its setup, and notes each time that it is resumed. */
const machine = {
  initial: null,
  evolve: (state) => state,
  approvers: () => ['ops'],
  decide: (_, input) =>
    input.type === 'start' ? input.setup : [{ type: 'resumed', data: { ok: input.outcome.ok } }],
};
const waitingFor = (...setup) => drive(machine, { setup });

const CALL = { type: 'tool.requested', data: { id: 'call', tool: 'shop:do', args: {} } };
const TASK = { type: 'task.opened', data: { id: 'task', groups: ['g'], expiresAt: 5000, question: {} } };
const DEADLINE = { type: 'timer.armed', data: { id: 'deadline', dueAt: 3000 } };

const OK = { ok: true, value: 'done' };
const fault = (retry?, more?) => ({ ok: false, error: { code: 'X', message: 'No.' }, retry, ...more });
const wake = (attempt, effectId = 'call') => ({ type: 'wake', effectId, attempt });

describe('an input that decides nothing', () => {
  test('a second start', () => {
    const run = waitingFor(CALL);
    expect(run.send(run.opening)).toEqual([]);
  });

  test('a second result', () => {
    const run = waitingFor(CALL);
    expect(types(run.settle('call', OK))).toEqual(['tool.completed', 'resumed']);
    expect(run.settle('call', OK)).toEqual([]);
  });

  test("a worker's report that names a task or a timer", () => {
    const run = waitingFor(TASK, DEADLINE);
    const approval = { ok: true, value: { verdict: 'approved', by: 'worker' } };
    expect([run.settle('task', approval), run.settle('deadline', OK)]).toEqual([[], []]);
  });

  test('a wake for a call that waits on no timer', () => {
    expect(waitingFor(CALL).send(wake(1))).toEqual([]);
  });

  test('anything after the end', () => {
    const run = waitingFor(CALL);
    run.send({ type: 'cancel' });
    expect([run.settle('call', OK), run.send({ type: 'cancel' })]).toEqual([[], []]);
  });
});

test('a run that ends first cancels all that it waits for', () => {
  const run = waitingFor(CALL, TASK, DEADLINE);
  expect(run.send({ type: 'cancel', by: 'ops' })).toEqual([
    ...['call', 'task', 'deadline'].map((id) => ({ type: 'effect.cancelled', data: { id } })),
    { type: 'run.cancelled', data: { by: 'ops' } },
  ]);
  expect([run.run.pending.length, run.run.abandoned.length]).toEqual([0, 3]);
});

describe('retries', () => {
  /** Fails the attempts in turn, each at time 0. */
  function failing(run, faults) {
    return faults.map((outcome, index) => {
      if (index > 0) run.send(wake(index));
      return run.settle('call', outcome, { attempt: index + 1 })[0];
    });
  }

  test('three are quick, and the rest are an incident on a backoff that stops at five minutes', () => {
    const run = waitingFor(CALL);
    const deferrals = failing(run, Array(40).fill(fault('transient'))).map(({ data }) => data);
    const longest = [
      250,
      500,
      1000,
      5000,
      10_000,
      20_000,
      40_000,
      80_000,
      160_000,
      ...Array(31).fill(300_000),
    ];

    expect(deferrals.map(({ incident }) => incident)).toEqual(longest.map((_, index) => index >= 3));
    expect(deferrals.filter(({ retryAt }, n) => retryAt > longest[n] || retryAt < longest[n] / 2)).toEqual(
      [],
    );
    expect(run.view).toMatchObject({ status: 'waiting', incident: { code: 'X', attempts: 40 } });
  });

  test('runs that fail together do not retry together', () => {
    const times = Array.from({ length: 50 }, (_, n) => {
      const run = drive(machine, { setup: [CALL], start: { id: `run${n}` } });
      return run.settle('call', fault('transient'))[0].data.retryAt;
    });
    expect(new Set(times).size).toBeGreaterThan(20);
  });

  test('the wait that a server asks for is kept, up to a day', () => {
    const waits = [60_000, 1e15].map((retryAfterMs) =>
      failing(waitingFor(CALL), [fault('transient', { retryAfterMs })]),
    );
    expect(waits.map(([{ data }]) => Math.floor(data.retryAt / 1000))).toEqual([60, 86_400]);
  });

  test('the third unusable response is final, whatever outages came between, and all are paid for', () => {
    const run = waitingFor(CALL);
    const unusable = fault('bounded', { usage: { inputTokens: 10, outputTokens: 1 } });
    const events = failing(run, [unusable, fault('transient'), unusable, unusable]);
    expect(types(events)).toEqual(['call.deferred', 'call.deferred', 'call.deferred', 'tool.failed']);
    expect(run.view.usage).toEqual({ inputTokens: 30, outputTokens: 3 });
  });

  test('a fault counts once, and a late success of an earlier attempt is taken', () => {
    const run = waitingFor(CALL);
    run.settle('call', fault('transient'));
    expect(run.settle('call', fault('transient'))).toEqual([]);
    run.send(wake(1));
    expect([run.send(wake(1)), run.settle('call', fault())]).toEqual([[], []]);
    expect(types(run.settle('call', OK))).toEqual(['tool.completed', 'resumed']);
  });
});

test("an operator's retry applies only to an incident, and withdraws its timer", () => {
  const retry = { type: 'retry', by: 'ops' };
  const [quick, stuck] = [waitingFor(CALL), waitingFor(CALL)];
  quick.settle('call', fault('transient'));
  stuck.settle('call', fault('slow'));

  expect([quick.send(retry), types(stuck.send(retry)), stuck.send(retry)]).toEqual([
    [],
    ['call.retried'],
    [],
  ]);
  expect(stuck.run.abandoned).toMatchObject([{ attempt: 1, retryAt: expect.any(Number) }]);
});

describe('a call that must not repeat', () => {
  const claim = (by, attempt = 1) => ({ type: 'claim-call', effectId: 'call', attempt, by });
  function doubted() {
    const run = waitingFor(CALL);
    expect(
      [claim('w1'), claim('w1'), claim('w2'), claim('w3')].map((input) => types(run.send(input))),
    ).toEqual([['call.claimed'], [], ['call.doubted', 'task.opened'], []]);
    return run;
  }

  test('waits on its task alone once a second worker claims it', () => {
    expect(doubted().view.waitingOn).toMatchObject({ tasks: ['r.callu1'], queues: [] });
  });

  test.each([
    [OK, ['effect.cancelled', 'tool.completed', 'resumed']],
    [fault(), ['effect.cancelled', 'tool.failed', 'resumed']],
    [fault('transient'), []],
  ])('has its task closed by a late result, if that is one: %j', (outcome, events) => {
    expect(types(doubted().settle('call', outcome))).toEqual(events);
  });

  test('is claimed afresh when a person has it run again', () => {
    const run = doubted();
    run.send({ type: 'decide', effectId: 'callu1', by: 'ops', verdict: 'approved' });
    expect([run.send(claim('w3')), types(run.send(claim('w3', 2)))]).toEqual([[], ['call.claimed']]);
  });
});

describe('a task', () => {
  const act = (type, by, holdMs: 1000, at = 0) => ({
    type,
    effectId: 'task',
    by,
    verdict: 'approved',
    holdMs: 1000,
    at,
  });

  test('is claimed by whoever decides it', () => {
    expect(types(waitingFor(TASK).send(act('decide', 'a')))).toEqual([
      'task.claimed',
      'task.decided',
      'resumed',
    ]);
  });

  test('is closed to others while it is claimed', () => {
    const run = waitingFor(TASK);
    run.send(act('claim', 'a'));
    for (const type of ['claim', 'release', 'decide']) {
      expect(run.send(act(type, 'b'))).toEqual([]);
      expect(taskRefusal(run.run, act(type, 'b')).message).toBe('Task r.task is claimed by a.');
    }
    run.send(act('release', 'a'));
    expect(types(run.send(act('claim', 'b')))).toEqual(['task.claimed']);
  });

  test.each([
    ['its own time', [TASK], 5000],
    ["the run's deadline", [TASK, DEADLINE], 3000],
  ])('cannot be decided from %s on, even if no timer has fired', (_, effects, time) => {
    const run = waitingFor(...effects);
    expect(run.send(act('decide', 'a'), time)).toEqual([]);
    expect(types(run.send(act('decide', 'a'), time - 1))).toContain('task.decided');
  });

  test('that expires resumes its machine with a fault', () => {
    expect(waitingFor(TASK).send(wake(1, 'task'))).toEqual([
      { type: 'task.expired', data: { id: 'task' } },
      { type: 'resumed', data: { ok: false } },
    ]);
  });
});
