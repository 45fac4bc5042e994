import { expect, test } from 'vitest';
import { layOut } from '../diagram/lay-out.ts';
import { figuresOf, graphKey } from './figures.ts';
import { trailsOf } from './trails.ts';

const BODY = ['nodes', 'each', 'body'];
const history = (...events) => events.map(([type, data]) => ({ type, data }));
const only = (id) => ({ start: id, nodes: { [id]: { kind: 'halt', status: 'completed' } } });
const TWO_ITEMS = [
  ['workflow.entered', { frame: 'main', node: 'each' }],
  ['workflow.branched', { frame: 'a', path: BODY }],
  ['workflow.branched', { frame: 'b', path: BODY }],
  ['workflow.entered', { frame: 'a', node: 'call' }],
  ['workflow.entered', { frame: 'b', node: 'call' }],
  ['workflow.left', { frame: 'b', node: 'call', label: 'ok', to: 'end' }],
];

test('a node is under way for as long as any item is in it', () => {
  const { marks } = trailsOf(history(...TWO_ITEMS)).get(graphKey(BODY));
  expect(marks.get('call')).toEqual({ state: 'active', visits: 2 });
});

test.each([
  ['run.cancelled', 'stopped'],
  ['run.failed', 'failed'],
])('%s leaves the nodes that were under way %s', (type, state) => {
  const trails = [...trailsOf(history(...TWO_ITEMS, [type, {}])).values()];
  expect(trails.flatMap(({ marks }) => [...marks.values()])).toMatchObject([{ state }, { state }]);
});

test('a history that lacks its beginning goes on from the frames that were under way', () => {
  const frames = [
    { id: 'main', path: [], cursor: 'each', doing: {} },
    { id: 'a', path: BODY, cursor: 'call', doing: {} },
  ];
  const trails = trailsOf(history(['workflow.left', { frame: 'a', node: 'call', label: 'ok', to: 'end' }]), {
    frames,
  });
  expect(trails.get(graphKey([])).marks.get('each').state).toBe('active');
  expect(trails.get(graphKey(BODY)).marks.get('call').state).toBe('done');
});

test('each nested graph has a figure, under the path by which events name it', () => {
  const inner = { start: 'sub', nodes: { sub: { kind: 'subgraph', graph: only('end') } } };
  const graph = { start: 'both', nodes: { both: { kind: 'parallel', branches: { left: inner } } } };
  expect(figuresOf(graph).map(({ key, within }) => [key, within])).toEqual([
    [graphKey([]), []],
    [graphKey(['nodes', 'both', 'branches', 'left']), ['both', 'left']],
    [graphKey(['nodes', 'both', 'branches', 'left', 'nodes', 'sub', 'graph']), ['both', 'left', 'sub']],
  ]);
});

test('loops, edges with the same ends and nodes named like built-in properties all get a place', () => {
  const wait = { kind: 'wait', edges: { updated: 'constructor', timeout: 'toString', error: 'toString' } };
  const [figure] = figuresOf({
    start: 'constructor',
    nodes: { constructor: wait, ...only('toString').nodes },
  });
  const { shapes, arrows } = layOut(figure);
  expect(shapes[1].box.top).toBeGreaterThan(shapes[0].box.top + shapes[0].box.height);
  expect(new Set(arrows.map(({ points }) => JSON.stringify(points))).size).toBe(4);
  expect(JSON.stringify(arrows)).not.toContain('null');
});
