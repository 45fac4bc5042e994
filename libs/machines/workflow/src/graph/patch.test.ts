import { expect, test } from 'vitest';
import { halt } from '../graphs.fixture.ts';
import { checkPatch } from './patch.ts';

const step = (edges?) => ({ kind: 'assign', writes: 'a', value: 1, edges });
const GRAPH = { start: 'work', nodes: { work: step({ ok: 'end' }), end: halt() } };
const edge = (from, label, to = 'end') => ({ from, label, to });

test('a patch adds nodes, and edges from old nodes and new ones', () => {
  const patch = {
    add_nodes: { mend: step() },
    add_edges: [edge('work', 'error', 'mend'), edge('mend', 'ok')],
  };
  expect(checkPatch(GRAPH, patch).graph.nodes).toEqual({
    work: step({ ok: 'end', error: 'mend' }),
    mend: step({ ok: 'end' }),
    end: halt(),
  });
  expect(GRAPH.nodes.work.edges).toEqual({ ok: 'end' });
});

test.each([
  ['replaces a node', { add_nodes: { end: halt() } }, '$.patch.add_nodes.end'],
  ['retargets an edge', { add_edges: [edge('work', 'ok', 'work')] }, '$.patch.add_edges[0].label'],
  [
    'adds one edge twice',
    { add_edges: [edge('work', 'error'), edge('work', 'error')] },
    '$.patch.add_edges[1].label',
  ],
  ['leaves from nowhere', { add_edges: [edge('constructor', 'ok')] }, '$.patch.add_edges[0].from'],
  ['leads nowhere', { add_edges: [edge('work', 'error', 'lost')] }, '$.nodes.work.edges.error'],
  ['leaves from a halt', { add_edges: [edge('end', 'ok')] }, '$.nodes.end'],
  ['adds no node at all', { add_nodes: { odd: null } }, '$.patch.add_nodes.odd'],
  ['moves the start', { start: 'end' }, '$.patch'],
])('a patch that %s is refused', (_, patch, path) => {
  expect(checkPatch(GRAPH, patch).issues).toMatchObject([{ message: expect.stringContaining(path) }]);
});
