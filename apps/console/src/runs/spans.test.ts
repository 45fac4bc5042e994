import { expect, test } from 'vitest';
import { childOf, spansOf, timeIn } from './spans.ts';

const history = (...rows) =>
  spansOf(
    rows.map(([at, type, data], index) => ({ seq: index + 1, at: new Date(at).toISOString(), type, data })),
    { id: 'second', forkedFrom: { runId: 'first' } },
  );

test('parallel calls count once, and a backoff counts as waiting', () => {
  const spans = history(
    [0, 'timer.armed', { id: 'deadline' }],
    [0, 'tool.requested', { id: 'a', tool: 'shop:do' }],
    [0, 'tool.requested', { id: 'b', tool: 'pay:send' }],
    [10, 'call.deferred', { id: 'a' }],
    [30, 'tool.completed', { id: 'b' }],
    [100, 'call.retried', { id: 'a' }],
  );
  expect(spans.map(({ label, end }) => [label, end?.type])).toEqual([
    ['shop:do', undefined],
    ['pay:send', 'tool.completed'],
  ]);
  expect([timeIn(spans, 'tool', 105), timeIn(spans, 'wait', 105)]).toEqual([35, 90]);
});

test('the end of a run ends whatever was pending', () => {
  const spans = history([0, 'task.opened', { id: 'g' }], [40, 'run.cancelled', {}]);
  expect(timeIn(spans, 'wait', 1000)).toBe(40);
});

test("a fork's finished children are those of the run that it came from", () => {
  const spans = history(
    [0, 'run.started', { start: { id: 'first' } }],
    [0, 'child.started', { id: 'a' }],
    [0, 'child.started', { id: 'b' }],
    [1, 'child.completed', { id: 'a' }],
    [2, 'run.forked', { start: { id: 'second' } }],
  );
  expect(spans.map(childOf)).toEqual(['first~a', 'second~b']);
});

test('a history that lacks its beginning still says whose children it has', () => {
  const past = [
    [0, 'child.started', { id: 'a' }],
    [1, 'child.completed', { id: 'a' }],
  ];
  expect(history(...past).map(childOf)).toEqual(['second~a']);
  expect(history(...past, [2, 'run.forked', { start: { id: 'second' } }]).map(childOf)).toEqual(['first~a']);
});
