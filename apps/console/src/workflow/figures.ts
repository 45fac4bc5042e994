import type { JsonObject } from '@pawl/kernel';
import type { Arrow, Figure, Shape } from '../diagram/figure.ts';
import { schemaOf, textOf } from '../form/schema.ts';

/** One graph of a workflow. A node that holds graphs is one shape, and each of those has a figure of its own. */
export interface GraphFigure extends Figure {
  readonly key: string;
  /** The nodes and branches that lead to it. */
  readonly within: readonly string[];
}

export const START = 'start';

const OUTLINES: Partial<Record<string, Shape['outline']>> = { branch: 'choice', halt: 'end' };
const SIGNS: Partial<Record<string, string>> = { eq: '=', ne: '≠', lt: '<', lte: '≤', gt: '>', gte: '≥' };

export function graphKey(path: readonly string[]): string {
  return JSON.stringify(path);
}

/** In the terms of a `workflow.left` event. */
export function arrowId(node: string, label: string, to: string): string {
  return JSON.stringify([node, label, to]);
}

export function figuresOf(graph: JsonObject, path: string[] = [], within: string[] = []): GraphFigure[] {
  const nodes = Object.entries(schemaOf(graph.nodes)).map(([id, node]) => [id, schemaOf(node)] as const);
  const figure = {
    key: graphKey(path),
    within,
    shapes: nodes.map(([id, node]) => shapeOf(id, node)),
    arrows: [
      { id: START, to: graph.start as string, label: '' },
      ...nodes.flatMap(([id, node]) => arrowsOf(id, node)),
    ],
  };
  const nested = nodes.flatMap(([id, node]) =>
    graphsIn(node).flatMap(([keys, inner]) =>
      figuresOf(inner, [...path, 'nodes', id, ...keys], [...within, id, ...keys.slice(1)]),
    ),
  );
  return [figure, ...nested];
}

function graphsIn(node: JsonObject): [keys: string[], graph: JsonObject][] {
  const single = ['body', 'graph'].find((key) => key in node);
  return single
    ? [[[single], schemaOf(node[single])]]
    : Object.entries(schemaOf(node.branches)).map(([name, graph]) => [['branches', name], schemaOf(graph)]);
}

function shapeOf(id: string, node: JsonObject): Shape {
  const kind = node.kind as string;
  const subject = textOf(node.status ?? node.agentRef ?? node.on_uri);
  const caption =
    kind === 'tool'
      ? `${node.server as string}:${node.tool as string}`
      : subject
        ? `${kind} · ${subject}`
        : kind;
  return { id, title: id, caption, outline: OUTLINES[kind] ?? 'step', details: node };
}

function arrowsOf(from: string, node: JsonObject): Arrow[] {
  const arrow = (label: string, to: unknown, shown = label): Arrow => ({
    id: arrowId(from, label, to as string),
    from,
    to: to as string,
    label: shown,
  });
  const cases = Array.isArray(node.cases) ? node.cases.map(schemaOf) : [];
  const labelled = {
    ...schemaOf(node.edges ?? schemaOf(node.semantic).choices),
    ...(node.default !== undefined && { default: node.default }),
  };
  return [
    ...cases.map(({ when, goto }, index) => arrow(`case ${index}`, goto, inBrief(schemaOf(when)))),
    ...Object.entries(labelled).map(([label, to]) => arrow(label, to, label === 'ok' ? '' : label)),
  ];
}

/** A condition as a label, if it is simple enough for one. */
function inBrief({ op, key, pointer, value, expr }: JsonObject): string | undefined {
  const sign = SIGNS[op as string];
  return sign ? `${key as string}${textOf(pointer) ?? ''} ${sign} ${JSON.stringify(value)}` : textOf(expr);
}
