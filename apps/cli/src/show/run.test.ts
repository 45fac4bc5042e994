import { expect, test } from 'vitest';
import { describeRun, describeRuns, describeUsage } from './run.ts';

const usage = (cost?) => ({ inputTokens: 7, outputTokens: 1, cost });
const run = (id, cost?) => ({ id, ref: 'a@1', status: 'running', createdAt: 'now', usage: usage(cost) });

test.each([
  [7e-7, '0.0000007'],
  [0, '0'],
  [1234.5, '1234.5'],
])('the cost %d is written out', (cost, text) => {
  expect(describeUsage(usage(cost))).toBe(`7 tokens in, 1 out, cost ${text}`);
});

test('a list has a column for costs only if a run has one', () => {
  expect(describeRuns({ items: [run('r1')] })).not.toContain('COST');
  expect(describeRuns({ items: [run('r1'), run('r2', 0.25)] }).split('\n')).toEqual([
    'ID  REF  STATUS   CREATED  TOKENS  COST  PROBLEM',
    'r1  a@1  running  now      8       -',
    'r2  a@1  running  now      8       0.25',
  ]);
});

test.each([
  [
    { workers: 0 },
    'queue model.openai: no worker takes its jobs. Start one: pawl serve model --providers openai',
  ],
  [{ workers: 2 }, 'queue model.openai: workers 2, waiting 5, in flight 4, throttled 3'],
  [
    { workers: 2 },
    'queue model.openai: no reducer is running. Start "pawl serve reducer", or "pawl dev" for every service',
    0,
  ],
  [{ name: 'model.gemini' }, 'queue model.openai'],
])('a run that waits on a queue shows what is known of it: %j', (fields, line, reducers = 1) => {
  const waitingOn = { tasks: [], children: [], queues: ['model.openai'], resources: [], timers: [] };
  const queue = {
    name: 'model.openai',
    service: 'model',
    lane: 'openai',
    waiting: 5,
    inFlight: 4,
    throttled: 3,
  };
  const lines = describeRun({ ...run('r1'), waitingOn }, [
    { ...queue, ...fields },
    { name: 'reducer.inputs', workers: reducers },
  ]).split('\n');
  expect(lines.at(-1)).toBe(`waiting on  ${line}`);
});
