import { own, type Json } from '@pawl/kernel';
import { jsonIssues, jsonPath, MAX_PROBLEMS, type Issue, type Path } from '@pawl/schema';
import { z } from 'zod';
import { checkGraph, type Checked } from './check.ts';
import { name, named } from './fields.ts';
import { MOST, type Graph } from './graph.ts';

/** What a graph gains. It loses nothing, so all that a run could do before, it still can. */
export interface Patch {
  readonly add_nodes?: Graph['nodes'];
  readonly add_edges?: readonly { readonly from: string; readonly label: string; readonly to: string }[];
}

const schema = z.strictObject({
  add_nodes: named(z.looseObject({ edges: named(name).optional() })).optional(),
  add_edges: z
    .array(z.strictObject({ from: name, label: name, to: name }))
    .max(MOST.edges)
    .optional(),
});

/** The grown graph, checked whole. A fault of the patch itself has a path that begins with `$.patch`. */
export function checkPatch(graph: Graph, value: Json): Checked {
  const misshapen = jsonIssues(schema, value, ['patch']);
  const patch = value as Patch;
  const issues = misshapen.length > 0 ? misshapen : [...conflicts(graph, patch)];
  if (issues.length > 0) return { ok: false, issues: issues.slice(0, MAX_PROBLEMS) };
  return checkGraph(patched(graph, patch) as unknown as Json);
}

/** For a patch that has been checked. */
export function patched(graph: Graph, { add_nodes, add_edges = [] }: Patch): Graph {
  const nodes = new Map(Object.entries({ ...graph.nodes, ...add_nodes }));
  for (const { from, label, to } of add_edges) {
    const node = nodes.get(from);
    if (node) nodes.set(from, { ...node, edges: { ...node.edges, [label]: to } });
  }
  return { ...graph, nodes: Object.fromEntries(nodes) };
}

function* conflicts(graph: Graph, { add_nodes = {}, add_edges = [] }: Patch): Generator<Issue> {
  for (const id of Object.keys(add_nodes)) {
    if (own(graph.nodes, id)) yield issue(['add_nodes', id], 'is a node already, and a patch only adds.');
  }
  for (const [index, { from, label }] of add_edges.entries()) {
    const node = own(graph.nodes, from) ?? own(add_nodes, from);
    const repeated = add_edges.findIndex((edge) => edge.from === from && edge.label === label) < index;
    if (!node) {
      yield issue(['add_edges', index, 'from'], `names ${JSON.stringify(from)}, which is not a node.`);
    } else if (repeated || own(node.edges ?? {}, label) !== undefined) {
      yield issue(['add_edges', index, 'label'], 'is an edge of that node already, and a patch only adds.');
    }
  }
}

function issue(within: Path, rest: string): Issue {
  const path = ['patch', ...within];
  return { path, message: `${jsonPath(path)} ${rest}` };
}
