import { readJson } from '@pawl/schema';
import { checkGraph, checkPatch, parseGraph } from '@pawl/workflow';
import fc from 'fast-check';
import { expect } from 'vitest';
import { begin } from '../../../libs/machines/workflow/src/flow.fixture.ts';
import {
  assign,
  call,
  compute,
  DAY,
  each,
  from,
  halt,
  listen,
  row,
} from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import {
  expectClear,
  expectProblemsIn,
  expectSameJson,
  expectStorable,
  fuzz,
  json,
  jsonText,
  key,
  mutated,
  soup,
  spliced,
} from './fuzz.fixture.ts';

const BOARD = { order: { lines: [1, 2] }, index: 0 };
const leaf = { start: 'end', nodes: { end: { kind: 'halt', status: 'completed' } } };
const when = {
  op: 'all',
  preds: [
    { op: 'not', pred: { op: 'in', key: 'index', values: [1] } },
    { op: 'len', key: 'order', pointer: '/lines', min: 1 },
  ],
};
const GRAPHS = [
  row(
    assign('x', { first: from('order', '/lines/{index}') }, { writes_mode: 'merge' }),
    compute('y', 'index + 1'),
  ),
  row(call(from('index'), { retry: { max: 1, backoff_ms: 5 }, writes: 'x' })),
  row({ kind: 'branch', cases: [{ when, goto: 'done' }], default: 'failed' }),
  row({ kind: 'branch', semantic: { prompt: 'Which?', choices: { a: 'done' } }, default: 'failed' }),
  row(each(from('order', '/lines'), leaf, { parallel: 2 }), {
    kind: 'parallel',
    branches: { a: leaf },
    writes: 'x',
  }),
  row(
    { kind: 'subgraph', graph: leaf, async: true, writes: 'x' },
    { kind: 'join', handles: from('x'), timeout_ms: 9 },
  ),
  row({
    kind: 'infer',
    prompt: 'Sum?',
    schema: { sum: 'number' },
    check: 'sum > 0',
    reads: ['order'],
    writes: 'x',
  }),
  row({ kind: 'agent', instruction: 'Go.', reads: ['order'], limits: { max_steps: 2 }, writes: 'x' }),
  row(listen('u://1', { condition: { op: 'eq', value: 1 } }), {
    kind: 'human',
    payload: from('order'),
    timeout_ms: 9,
  }),
];

function parsedOrNothing(source) {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

fuzz(
  'a JSON file is read as JSON.parse reads it, or refused for a cause that it has',
  { runs: 500, outcomes: ['accepted', 'refused'] },
  [
    spliced(
      json.map((value) => jsonText(value, 1)),
      soup([...'{}[]",:\\\n\t -.e01\0', '\\u', '//', '"a":1,', 'e999'], 2),
    ),
  ],
  (source) => {
    const [{ value, problems }, expected] = [readJson(source), parsedOrNothing(source)];
    if (problems) {
      expectProblemsIn(source, problems);
      expect(problems[0].message).toMatch(
        expected === undefined ? 'not JSON' : /written twice|cannot be kept|surrogate/,
      );
      return 'refused';
    }
    expectStorable(value);
    expectSameJson(value, expected);
    return 'accepted';
  },
);

fuzz(
  'a damaged graph has faults with their paths, or is kept as written and runs without an exception',
  { runs: 400, outcomes: ['ended', 'refused'] },
  [mutated(...GRAPHS).map((graph) => jsonText(graph, 1))],
  (source) => {
    const { graph, problems } = parseGraph(source);
    if (problems) {
      expectProblemsIn(source, problems);
      for (const { message } of problems) expect(message).toMatch(/^\$|nests deeper/);
      return 'refused';
    }
    expectStorable(graph);
    if (!source.includes('\\ud')) expectSameJson(graph, JSON.parse(source));

    // Without a budget, a loop of short waits would go round all day.
    const flow = begin(graph, { board: BOARD, maxSteps: 50 });
    if (flow.pending('tool').length > 0) flow.fail('DECLINED').pass(5);
    if (flow.pending('tool').length > 0) flow.answer(1);
    if (flow.pending('model').length > 0) flow.say('{"sum":1,"a":2}');
    flow.signal('u://1', 1).pass(DAY);
    return flow.run.end ? 'ended' : 'waiting';
  },
);

const id = fc.constantFrom('a', 'b', 'c', 'constructor', 'toString');

fuzz(
  'a graph is accepted just if every edge names a node and the start leads to a halt',
  { runs: 300, outcomes: [true, false] },
  [id, fc.array(fc.tuple(id, fc.option(fc.tuple(id, id), { freq: 3 })), { minLength: 5, maxLength: 12 })],
  (start, entries) => {
    const exits = new Map(entries);
    const halts = (at, steps) =>
      exits.get(at) === null || (steps > 0 && exits.get(at).some((to) => halts(to, steps - 1)));
    const isSound =
      [start, ...[...exits.values()].flatMap((targets) => targets ?? [])].every((to) => exits.has(to)) &&
      halts(start, exits.size);

    const nodes = entries.map(([name, to]) => [
      name,
      to ? call('a', { edges: { ok: to[0], error: to[1] } }) : halt(),
    ]);
    expect(checkGraph({ start, nodes: Object.fromEntries(nodes) }).ok).toBe(isSound);
    return isSound;
  },
);

const BASE = { start: 'a', nodes: { a: call('a', { edges: { ok: 'end' } }), ...leaf.nodes } };
const patchWith = (label) => ({
  add_nodes: { b: call('b', { edges: { ok: 'end' } }) },
  add_edges: [{ from: 'a', label, to: 'b' }],
});

fuzz(
  'a patch is refused with its faults, or adds its edges and takes nothing away',
  { runs: 300, outcomes: ['accepted', 'refused'] },
  [fc.oneof(mutated(patchWith('error')), key.map(patchWith))],
  (patch) => {
    const { graph, issues } = checkPatch(structuredClone(BASE), patch);
    for (const { message } of issues ?? []) expectClear(message);
    if (issues?.length > 0) return 'refused';
    expect(graph).toMatchObject(BASE);
    for (const { from: node, label, to } of patch.add_edges ?? [])
      expect(graph.nodes[node].edges[label]).toBe(to);
    return 'accepted';
  },
);
