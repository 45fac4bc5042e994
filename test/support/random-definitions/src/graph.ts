import type { Json, JsonObject } from '@pawl/kernel';
import type { Cast, Plot } from './plot.ts';

/** A loop goes on when this is signalled, or else after a while. */
export const BELL = 'signal:bell';

const A_WHILE_MS = 700;
const FOR_EVER_MS = 86_400_000;
const ONTO_TRAIL = { writes: 'trail', writes_mode: 'append' };

/** The plot as a workflow, whose start node has the plot's name. A leaf that fails leaves its error's code. */
export function graphOf(plot: Plot, cast: Cast): JsonObject {
  return graph(plot.name, 'parts' in plot ? plot.parts : [plot], cast);
}

function graph(start: string, parts: readonly Plot[], cast: Cast): JsonObject {
  const ids = [...parts.map(({ name }) => `do ${name}`), 'done'];
  const nodes = parts.map((part, index) => nodesOf(part, `do ${part.name}`, ids[index + 1] ?? 'done', cast));
  return framed(start, ids[0] ?? 'done', Object.assign({}, ...nodes) as JsonObject);
}

function framed(start: string, first: string, nodes: JsonObject): JsonObject {
  return {
    start,
    nodes: {
      [start]: { kind: 'assign', value: [], writes: 'trail', edges: { ok: first } },
      ...nodes,
      done: { kind: 'halt', status: 'completed', result_from: 'trail' },
    },
  };
}

function nodesOf(plot: Plot, id: string, next: string, cast: Cast): JsonObject {
  const { name } = plot;
  const onward = { ...ONTO_TRAIL, edges: { ok: next } };
  const call = (tool: string, argument: Json): JsonObject => {
    const [server, operation] = tool.split(':');
    return { kind: 'tool', server, tool: operation, args: { [cast.argument]: argument } };
  };
  switch (plot.kind) {
    case 'call':
      return fallible(id, call(plot.tool, name), next);
    case 'agent':
      return fallible(id, { kind: 'agent', agentRef: cast.agentRef, instruction: cast.promptOf(name) }, next);
    case 'ask':
      return {
        [id]: {
          kind: 'human',
          payload: name,
          timeout_ms: FOR_EVER_MS,
          ...ONTO_TRAIL,
          edges: { replied: next },
        },
      };
    case 'each': {
      const body = framed('item', 'call', fallible('call', call(plot.tool, { $from: 'item' }), 'done'));
      return { [id]: { kind: 'foreach', items: plot.calls, parallel: 2, body, ...onward } };
    }
    case 'loop': {
      const [turn, rest, test] = [`${id} turn`, `${id} rest`, `${id} test`];
      const isOver = { op: 'len', key: 'left', max: 0 };
      return {
        [id]: { kind: 'assign', value: plot.calls, writes: 'left', edges: { ok: turn } },
        ...fallible(turn, call(plot.tool, { $from: 'left', pointer: '/0' }), `${id} drop`),
        [`${id} drop`]: {
          kind: 'assign',
          expr: 'left.filter(each, each != left[0])',
          writes: 'left',
          edges: { ok: test },
        },
        [test]: { kind: 'branch', cases: [{ when: isOver, goto: next }], default: rest },
        [rest]: {
          kind: 'wait',
          on_uri: BELL,
          timeout_ms: A_WHILE_MS,
          edges: { updated: turn, timeout: turn },
        },
      };
    }
    case 'together': {
      const branches = plot.parts.map((part, index) => [`b${index}`, graph('branch', [part], cast)] as const);
      return { [id]: { kind: 'parallel', branches: Object.fromEntries(branches), ...onward } };
    }
    case 'row':
    case 'nested':
      return { [id]: { kind: 'subgraph', graph: graphOf(plot, cast), ...onward } };
    case 'spawned':
      return {
        [id]: {
          kind: 'subgraph',
          async: true,
          graph: graphOf(plot, cast),
          writes: 'child',
          edges: { ok: `${id} join` },
        },
        [`${id} join`]: { kind: 'join', handles: { $from: 'child' }, timeout_ms: FOR_EVER_MS, ...onward },
      };
  }
}

function fallible(id: string, node: JsonObject, next: string): JsonObject {
  const keep = (pointer: string): JsonObject => ({
    kind: 'assign',
    value: { $from: 'out', pointer },
    ...ONTO_TRAIL,
    edges: { ok: next },
  });
  return {
    [id]: { ...node, writes: 'out', edges: { ok: `${id} ok`, error: `${id} error` } },
    [`${id} ok`]: keep(''),
    [`${id} error`]: keep('/code'),
  };
}
