import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import type { Box, Drawing, Figure } from './figure.ts';

const SHAPE = { width: 152, height: 52 };
const LABEL = { perCharacter: 7, padding: 12, widest: 150, height: 20 };
const SPACING = { nodesep: 20, edgesep: 16, ranksep: 40, marginx: 8, marginy: 8 };
const NOWHERE = 'nowhere';

/** Places a figure in layers, from the top down. */
export function layOut({ shapes, arrows }: Figure): Drawing {
  // The library keeps its nodes in plain objects, where an id such as `constructor` would not be safe.
  const keys = new Map<string | undefined, string>(shapes.map(({ id }, index) => [id, `n${index}`]));
  const edges = arrows.map((arrow, index) => ({
    arrow,
    edge: { v: keys.get(arrow.from) ?? NOWHERE, w: keys.get(arrow.to) ?? NOWHERE, name: `e${index}` },
  }));
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true }).setGraph({ ...SPACING });
  graph.setNode(NOWHERE, { width: 1, height: 1 });
  for (const key of keys.values()) graph.setNode(key, { ...SHAPE });
  for (const { arrow, edge } of edges) graph.setEdge(edge, sizeOf(arrow.label));
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    shapes: shapes.map((shape, index) => ({ ...shape, box: boxOf(graph.node(`n${index}`)) })),
    arrows: edges.map(({ arrow, edge }) => {
      const placed = graph.edge(edge);
      return { ...arrow, points: placed.points ?? [], box: arrow.label ? boxOf(placed) : undefined };
    }),
  };
}

function sizeOf(label: string): EdgeLabel {
  const width = Math.min(LABEL.padding + LABEL.perCharacter * label.length, LABEL.widest);
  return label ? { width, height: LABEL.height, labelpos: 'c' } : {};
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: NodeLabel | EdgeLabel): Box {
  return { left: x - width / 2, top: y - height / 2, width, height };
}
