import { expect, test } from 'vitest';
import { begin } from './flow.fixture.ts';
import { assign, call, DAY, each, from, row } from './graphs.fixture.ts';

const TEN_STEPS = row(...Array.from({ length: 9 }, (_, index) => assign('n', index)));
const COUNT_TO_FIVE = {
  start: 'add',
  nodes: {
    add: assign('n', 1, { writes_mode: 'append', edges: { ok: 'more' } }),
    more: { kind: 'branch', cases: [{ when: { op: 'len', key: 'n', max: 4 }, goto: 'add' }], default: 'end' },
    end: { kind: 'halt', status: 'completed' },
  },
};
const spawn = (graph) => ({ kind: 'subgraph', async: true, graph, writes: 'all', writes_mode: 'append' });
const spawning = (graph) =>
  row(...Array(8).fill(spawn(graph)), { kind: 'join', handles: from('all'), timeout_ms: DAY });

/** Runs a graph and all its children to their ends, and counts the nodes that they entered. */
function runTree(graph, input) {
  const flow = begin(graph, input);
  const children = new Map();
  let entered = 0;
  for (let next; !flow.output;) {
    for (const {
      id,
      input: { workflow, ...rest },
    } of flow.pending('child')) {
      if (!children.has(id)) children.set(id, runTree(workflow, rest));
    }
    [next] = flow.pending('child');
    const { output } = children.get(next.id);
    const error = { code: 'WORKFLOW_EXHAUSTED', message: 'Exhausted.' };
    flow.settle(
      next,
      output.workflow_status === 'completed' ? { ok: true, value: output } : { ok: false, error, output },
    );
  }
  for (const child of children.values()) entered += child.entered;
  entered += flow.events.filter(({ type }) => type === 'workflow.entered').length;
  return { output: flow.output, entered };
}

const child = (workflow) => call('', { server: 'workflow', tool: 'run', args: { workflow } });

test.each([
  ['async subgraphs', spawning(TEN_STEPS), 20],
  ['async subgraphs that loop', spawning(COUNT_TO_FIVE), 20],
  ['a child workflow', row(child(TEN_STEPS)), 5],
  ['child workflows side by side', row(each([1, 2, 3, 4], row(child(TEN_STEPS)), { parallel: 4 })), 20],
  ['items side by side', row(each([1, 2, 3, 4, 5, 6, 7, 8], TEN_STEPS, { parallel: 8 })), 3],
])('%s take no more than maxSteps in all', (_, graph, maxSteps) => {
  const { output, entered } = runTree(graph, { maxSteps });
  expect(output.workflow_status).not.toBe('completed');
  expect(Math.max(output.steps, entered)).toBeLessThanOrEqual(maxSteps);
});

test.each([
  ['of a known length', TEN_STEPS, 90, 90],
  ['that loop', COUNT_TO_FIVE, 120, 98],
])('async subgraphs %s complete within a budget that suffices', (_, graph, maxSteps, steps) => {
  expect(runTree(spawning(graph), { maxSteps }).output).toMatchObject({
    workflow_status: 'completed',
    steps,
  });
});
