import { expect, test } from 'vitest';
import { describeCall, describeTask, headline } from './task.ts';

const review = (fields) => ({
  ...{ id: 'r.e1', runId: 'r', kind: 'approval', mode: 'after', schema: {}, payload: {} },
  ...{ context: {}, groups: ['finance'], revision: 1, approvals: [] },
  ...fields,
});

test.each([describeCall, describeTask])(
  'invisible characters in a call are shown as escapes (%#)',
  (describe) => {
    const call = { tool: 'pay:send', args: { 'to\u200B': 'ann\u{E0041} 👩🏽‍💻' } };
    expect(describe(review({ call }))).toContain(String.raw`{"to\u200b":"ann\udb40\udc41 ${'👩🏽‍💻'}"}`);
  },
);

test('a review of several calls shows each with what came of it', () => {
  const calls = [
    { tool: 'pay:send', args: { amount: 9000 }, result: 'paid' },
    { tool: 'pay:void', args: { amount: 1 }, error: { code: 'LATE', message: 'Too late.' } },
  ];
  const task = review({ call: calls[1], calls });
  expect(headline(task)).toBe('2 calls need approval: they have already run');
  expect(describeCall(task)).toMatch(/call 1 +pay:send.*9000.*paid.*call 2 +pay:void.*Too late/s);
});
