import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign, call, compute, each, halt, listen, row } from '../graphs.fixture.ts';
import { checkGraph } from './check.ts';
import { parseGraph } from './parse.ts';
import { graphJsonSchema } from './schema.ts';

const many = (length, make) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`x${index}`, make(index)]));
const withNodes = (nodes) => ({ start: 'end', nodes: { end: halt(), ...nodes } });
const when = (predicate) =>
  row({ kind: 'branch', cases: [{ when: predicate, goto: 'done' }], default: 'done' });
const nested = (depth) =>
  depth === 0 ? row(assign('x', 1)) : row({ kind: 'subgraph', graph: nested(depth - 1) });
const GOOD = row(call('a', { retry: { max: 1 } }), each([1], row(listen('u://1'))), compute('n', '1 + 1'));

test.each([
  ['$.start', 'not a node', { start: 'a', nodes: {} }],
  ['$.start', 'no halt', { start: 'a', nodes: { a: call('a', { edges: { ok: 'a' } }), b: halt() } }],
  ['$.dialect', '2', { ...GOOD, dialect: 3 }],
  ['$.nodes.n0.edges.ok', 'not a node', row(call('a', { edges: { ok: 'toString' } }))],
  ['$.nodes.n0.kind', 'agent', row({ kind: 'tools' })],
  ['$.nodes.n0:', 'writes_mode', row(call('a', { write_mode: 'append' }))],
  ['$.nodes.n0.args.tag', 'reference', row(call({ $from: 'a', ptr: '/b' }))],
  ['$.nodes.n0.retry.max', '5', row(call('a', { retry: { max: 6 } }))],
  ['$.nodes.n0.retry.backoff_ms', '60000', row(call('a', { retry: { max: 1, backoff_ms: 60_001 } }))],
  ['$.nodes.n0.retries', '3', row({ kind: 'infer', prompt: 'a', schema: {}, retries: 4 })],
  ['$.nodes.n0.on_uri', 'empty', row(listen(' '))],
  ['$.nodes.n0.timeout_ms', '1', row(listen('u://1', { timeout_ms: 0 }))],
  ['$.nodes.n0.expr', 'CEL', row(compute('n', '1 +'))],
  ['$.nodes.n0.expr', 'CEL', row(compute('n', `"${'x'.repeat(4096)}"`))],
  ['$.nodes.n0.cases[0].when.values', 'never hold', when({ op: 'in', key: 'a', values: [] })],
  ['$.nodes.n0.cases[0].when', 'never hold', when({ op: 'len', key: 'a', min: 2, max: 1 })],
  ['$.nodes.n0.parallel', '8', row(each([], GOOD, { parallel: 9 }))],
  ['$.nodes.n0.branches', '16', row({ kind: 'parallel', branches: many(17, () => GOOD) })],
  ['$.nodes.n0.body.start', 'not a node', row(each([], { start: 'a', nodes: {} }))],
  ['$.nodes', '129 nodes', withNodes(many(128, () => halt()))],
  ['$.nodes', '513 edges', withNodes({ a: call('a', { edges: many(513, () => 'end') }) })],
  ['$.nodes', '65 written keys', withNodes(many(65, (index) => assign(`k${index}`, 1)))],
  [`$${'.nodes.n0.graph'.repeat(5)}`, 'deeper than 4', nested(5)],
])('a fault at %s is refused with that path: %s', (path, words, graph) => {
  const [{ message }] = checkGraph(graph).issues;
  expect([message.split(' ')[0], message]).toEqual([path, expect.stringContaining(words)]);
});

test('a graph at the limits is valid', () => {
  expect(
    [nested(4), withNodes(many(127, (index) => assign(`k${index % 64}`, 1)))].map(
      (graph) => checkGraph(graph).ok,
    ),
  ).toEqual([true, true]);
});

test('an edge that no node of its kind takes gets a notice', () => {
  expect(checkGraph(row(call('a', { edges: { okay: 'done' } }))).notices).toEqual([
    expect.stringContaining('edges.okay is never taken'),
  ]);
});

test('a file saved on Windows is the same graph, and a fault in it has its line', () => {
  const saved = (graph) => `\uFEFF${JSON.stringify(graph, null, 2).replaceAll('\n', '\r\n')}\r\n`;
  expect(parseGraph(saved(GOOD)).graph).toEqual(GOOD);
  expect(
    parseGraph(saved({ start: 'a', nodes: { a: { kind: 'halt', status: 'over' } } })).problems,
  ).toMatchObject([{ line: 6 }]);
});

test('any edit of a graph gives a graph or its faults', () => {
  const source = JSON.stringify(GOOD);
  const edit = fc.property(
    fc.nat(source.length),
    fc.nat(12),
    fc.oneof(fc.json(), fc.string()),
    (at, length, text) => {
      const parsed = parseGraph(source.slice(0, at) + text + source.slice(at + length));
      expect(parsed.ok || parsed.problems.length > 0).toBe(true);
    },
  );
  fc.assert(edit, { seed: 5, numRuns: 400 });
});

test('the published JSON Schema is current, and tells a good graph from a bad one at any depth', async () => {
  const schema = graphJsonSchema();
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../../../../docs/workflow.schema.json',
  );
  const isValid = new Ajv2020({ strict: false }).compile(schema);
  expect([GOOD, row(each([], row(call('a', { write: 'x' }))))].map((graph) => isValid(graph))).toEqual([
    true,
    false,
  ]);
});
