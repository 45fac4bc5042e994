import { expect, test } from 'vitest';
import { auditCalls } from './audit-calls.ts';
import { auditRuns } from './audit-runs.ts';
import { recordedIn } from './evidence.ts';
import { isViolation } from './finding.ts';
import { Ledger } from './ledger.ts';

const RUN = 'paying-1';
const TURN = 'paying-1/t1';
const PAYMENT = 'paying-1/t1c1';
const run = { id: RUN, status: 'completed', endedAt: 'T', output: { text: `<${PAYMENT}><paying-1/t2c1>` } };

const execution = (call, at, more = {}) => ({ call, at, by: 'worker.1', key: call, failed: false, ...more });
const event = (type, at, data) => ({ type, at: new Date(at).toISOString(), data });

/** Audits a flawless trial, after `plant` has tampered with it. The turn is recorded at 200, the payment at 400. */
function audit(plant, storedAt?) {
  const ledger = new Ledger();
  ledger.accepted.add(RUN);
  ledger.note(execution(TURN, 100));
  ledger.note(execution(PAYMENT, 300));
  const history = [
    event('run.started', 0, { start: { input: { prompt: RUN } } }),
    event('model.completed', 200, { id: 't1' }),
    event('tool.requested', 200, { id: 't1c1', args: { call: PAYMENT } }),
    event('tool.completed', 400, { id: 't1c1' }),
  ];
  const evidence = {
    runs: new Map([[RUN, structuredClone(run)]]),
    results: new Map([[RUN, structuredClone(run)]]),
    recordedAt: new Map(recordedIn(RUN, history, storedAt)),
    listedRuns: [run],
    listedTasks: [],
    leftovers: [],
  };
  plant({ ledger, ...evidence });
  const findings = [...auditRuns(ledger, evidence), ...auditCalls(ledger, evidence)];
  return {
    violations: findings.filter(isViolation).map(({ label }) => label),
    counts: Object.fromEntries(findings.map(({ label, cases }) => [label, cases.length])),
  };
}

test('a repeat with the same key, before the result is recorded, is counted and allowed', () => {
  expect(audit(({ ledger }) => ledger.note(execution(TURN, 150)))).toMatchObject({
    violations: [],
    counts: { 'runs accepted': 1, 'calls made': 2, 'repeats in all': 1 },
  });
});

test.each([
  ['runs lost', ({ ledger }) => ledger.accepted.add('serial-2')],
  ['runs lost', ({ runs }) => delete runs.get(RUN).endedAt],
  ['recorded calls repeated', ({ ledger }) => ledger.note(execution(TURN, 201))],
  ['calls repeated with another key', ({ ledger }) => ledger.note(execution(TURN, 150, { key: 'other' }))],
  ['unrepeatable calls repeated unasked', ({ ledger }) => ledger.note(execution(PAYMENT, 350))],
  ['gated calls made before an approval', ({ ledger }) => ledger.note(execution('approved-2/t1c1', 100))],
  ['results of calls that nobody made', ({ ledger }) => ledger.executions.delete(PAYMENT)],
  ['results missing or different on PAWL_RESULTS', ({ results }) => results.clear()],
  ['runs missing or wrong in the list', ({ listedRuns }) => listedRuns.pop()],
  [
    'runs missing or wrong in the list',
    ({ listedRuns }) => listedRuns.push({ id: 'ghost', status: 'waiting' }),
  ],
  ['tasks left', ({ listedTasks }) => listedTasks.push('paying-1.t1c1g1')],
  ['jobs, unacknowledged entries, timers and dead letters left', ({ leftovers }) => leftovers.push('timer')],
  ['processes that ended by themselves', ({ ledger }) => ledger.crashes.push('worker.1')],
  [
    'runs with an unexpected ending',
    ({ runs, results }) => [runs, results].forEach((views) => (views.get(RUN).output.text = `<${PAYMENT}>`)),
  ],
])('a planted case of %s is a violation', (label, plant) => {
  expect(audit(plant).violations).toEqual([label]);
});

test.each([
  ['its process was paused past its lease meanwhile', { from: 190, to: 4000 }, 4001, 1],
  ['the pause was shorter than a lease', { from: 190, to: 500 }, 501, 0],
  ['another process was paused', { process: 'worker.2', from: 190, to: 4000 }, 4001, 0],
  ['its process woke just before the result', { from: -4000, to: 190 }, 501, 1],
  ['its process was paused after the result', { from: 210, to: 4000 }, 4001, 0],
  ['it came long after the pause', { from: 190, to: 4000 }, 20_000, 0],
])('a late request is on exactly one line when %s', (_, pause, at, excused) => {
  const { counts } = audit(({ ledger }) => {
    ledger.pauses.push({ process: 'worker.1', ...pause });
    ledger.note(execution(TURN, at));
  });
  expect(counts).toMatchObject({
    'late calls by a worker paused past its lease': excused,
    'recorded calls repeated': 1 - excused,
  });
});

test.each([
  [5999, []],
  [6001, ['recorded calls repeated']],
])('a result that reaches the store at 6000 judges a repeat at %i by that', (at, violations) => {
  const storedAt = (runId, stamp) => (runId === RUN && stamp === 200 ? 6000 : stamp);
  expect(audit(({ ledger }) => ledger.note(execution(TURN, at)), storedAt).violations).toEqual(violations);
});

test('one approval of a gated call allows only one execution', () => {
  const call = 'approved-2/t1c1';
  const { violations } = audit(({ ledger }) => {
    ledger.answers.set('task', { call, kind: 'approval', action: 'approve', at: 50 });
    for (const at of [100, 150]) ledger.note(execution(call, at));
  });
  expect(violations).toEqual(['unrepeatable calls repeated unasked']);
});

test('each approval of an unknown outcome allows one more execution', () => {
  const repeated = (times) =>
    audit(({ ledger }) => {
      ledger.answers.set('task', { call: PAYMENT, kind: 'unknown-outcome', action: 'approve', at: 320 });
      for (let time = 0; time < times; time++) ledger.note(execution(PAYMENT, 350));
    }).violations;
  expect(repeated(1)).toEqual([]);
  expect(repeated(2)).toEqual(['unrepeatable calls repeated unasked']);
});
