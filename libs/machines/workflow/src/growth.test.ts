import { expect, test } from 'vitest';
import { drive } from '../../../kernel/src/run.fixture.ts';
import { assign, compute, from, row } from './graphs.fixture.ts';
import { workflow } from './machine.ts';
import { setUpWorkflow } from './setup.ts';

test('a graph that appends 1 KB to its board 500 times records each change, and no board', () => {
  // Five in a row, because a run may enter one node only 100 times.
  const appends = Array(5).fill(assign('log', from('chunk'), { writes_mode: 'append' }));
  const again = { when: { op: 'len', key: 'log', max: 499 }, goto: 'n0' };
  const graph = row(...appends, { kind: 'branch', cases: [again], default: 'n6' }, compute('n', 'size(log)'));
  const input = { workflow: graph, board: { chunk: 'x'.repeat(1000) }, maxSteps: 1000 };
  const { setup } = setUpWorkflow(graph, { input, hash: 'h', capabilities: [] });

  const run = drive(workflow, { setup, start: { type: 'workflow:run', input } });
  const events = [...run.started];
  // A long stretch of steps is broken up by timers that are due at once.
  while (!run.run.end) {
    const [timer] = run.run.pending;
    events.push(...run.send({ type: 'wake', effectId: timer.id, attempt: 1 }, timer.dueAt));
  }

  expect(run.view.output.result).toBe(500);
  expect(JSON.stringify(events).length).toBeGreaterThan(500 * 1000);
  expect(JSON.stringify(events).length).toBeLessThan(500 * 2000);
});
