import { expect, test } from 'vitest';
import { pageOfTasks } from './page-of-tasks.ts';

const task = (id, question) => ({ id, groups: [], createdAt: '2030-01-01T00:00:00.000Z', ...question });
const LARGE = 'x'.repeat(100_000);

test('a page of tasks leaves out the large payload of a question, and says so', () => {
  const small = task('a', { kind: 'input', payload: { title: 'Check', variables: { n: 1 } } });
  const large = task('b', { kind: 'input', payload: { title: 'Check', variables: { text: LARGE } } });
  const approval = task('c', {
    kind: 'approval',
    call: { tool: 'pay:send', args: { text: LARGE } },
    payload: {},
  });
  expect(pageOfTasks([small, large, approval], { limit: 50 }).items).toEqual([
    small,
    { ...large, payload: { title: 'Check' }, abridged: true },
    approval,
  ]);
});
