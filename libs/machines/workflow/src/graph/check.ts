import { jsonSize, LIMITS, own, type Json } from '@pawl/kernel';
import { jsonIssues, jsonPath, MAX_PROBLEMS, type Issue, type Path } from '@pawl/schema';
import { kindOf } from '../nodes/index.ts';
import { MOST, type Graph } from './graph.ts';
import { countPredicates } from './predicate.ts';
import { graphSchema } from './schema.ts';
import { allNodes, exitsOf, nestedIn, reachable } from './walk.ts';

export type Checked =
  | { readonly ok: true; readonly graph: Graph; readonly notices: string[] }
  | { readonly ok: false; readonly issues: Issue[] };

/** Every check that needs nothing but the graph. Each message begins with the JSON path of its fault. */
export function checkGraph(value: Json): Checked {
  if (jsonSize(value, LIMITS.fileBytes) > LIMITS.fileBytes) {
    return { ok: false, issues: [issue([], `is larger than ${LIMITS.fileBytes} bytes.`)] };
  }
  const issues: Issue[] = [];
  for (const found of issuesIn(value, [], 0)) if (issues.push(found) === MAX_PROBLEMS) break;
  if (issues.length > 0) return { ok: false, issues };

  const graph = value as unknown as Graph;
  return { ok: true, graph, notices: [...noticesFor(graph)].slice(0, MAX_PROBLEMS) };
}

function* issuesIn(value: unknown, at: Path, depth: number): Generator<Issue> {
  if (depth > MOST.nesting) {
    yield issue(at, `nests graphs deeper than ${MOST.nesting} levels.`);
    return;
  }
  const misshapen = jsonIssues(graphSchema, value, at);
  if (misshapen.length > 0) {
    yield* misshapen;
    return;
  }

  const graph = value as Graph;
  if (depth > 0 && graph.checkpoint)
    yield issue([...at, 'checkpoint'], 'belongs at the root of the workflow.');
  yield* sizeIssues(graph, at);
  yield* routeIssues(graph, at);
  for (const [path, nested] of nestedIn(graph)) yield* issuesIn(nested, [...at, ...path], depth + 1);
}

function* sizeIssues(graph: Graph, at: Path): Generator<Issue> {
  const nodes = Object.values(graph.nodes);
  const counts = [
    ['nodes', nodes.length, MOST.nodes],
    ['edges', nodes.flatMap(exitsOf).length, MOST.edges],
    ['written keys', new Set(nodes.flatMap(({ writes }) => writes ?? [])).size, MOST.writtenKeys],
    [
      'predicates',
      countPredicates(nodes.flatMap((node) => kindOf(node).predicates?.(node) ?? [])),
      MOST.predicates,
    ],
  ] as const;
  for (const [what, count, most] of counts) {
    if (count > most) yield issue([...at, 'nodes'], `has ${count} ${what}, and a graph may have ${most}.`);
  }
}

function* routeIssues(graph: Graph, at: Path): Generator<Issue> {
  const { start, nodes } = graph;
  const routes = Object.entries(nodes).flatMap(([id, node]) =>
    exitsOf(node).map(([path, to]) => [['nodes', id, ...path], to] as const),
  );
  const dangling = [[['start'], start] as const, ...routes].filter(([, to]) => !own(nodes, to));
  for (const [path, to] of dangling)
    yield issue([...at, ...path], `names ${JSON.stringify(to)}, which is not a node.`);

  if (dangling.length === 0 && ![...reachable(graph, start)].some((id) => nodes[id]?.kind === 'halt')) {
    yield issue([...at, 'start'], 'leads to no halt node, so a run could never end well.');
  }
}

function* noticesFor(graph: Graph): Generator<string> {
  for (const [path, node] of allNodes(graph)) {
    const { labels } = kindOf(node);
    for (const label of Object.keys(node.edges ?? {}).filter((each) => !labels.includes(each))) {
      yield `${jsonPath([...path, 'edges', label])} is never taken. This node emits ${labels.join(', ')}.`;
    }
  }
}

function issue(path: Path, rest: string): Issue {
  return { path, message: `${jsonPath(path)} ${rest}` };
}
