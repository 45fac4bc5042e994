import { isPlanningTool } from '@pawl/calls';
import { own, PawlError, type Json, type DecisionContext } from '@pawl/kernel';
import { checkGraph, checkPatch, needsOf, grantViolations, type Checked, type Graph } from '@pawl/workflow';
import { delegatedAuthority } from '../grants.ts';
import type { Call, Loop } from '../state.ts';

/** The graph that a call names by its `workflow_id`. */
export function definedGraph({ graphs }: Loop, { tool, args }: Call): Graph | undefined {
  return isPlanningTool(tool) && typeof args.workflow_id === 'string'
    ? own(graphs, args.workflow_id)
    : undefined;
}

/** Throws `DEFINITION_NOT_FOUND`. */
export function requireGraph(loop: Loop, call: Call): Graph {
  const graph = definedGraph(loop, call);
  if (graph) return graph;
  throw new PawlError(
    'DEFINITION_NOT_FOUND',
    `This run has defined no workflow ${JSON.stringify(call.args.workflow_id)}. Define it first.`,
  );
}

/** The notices about a graph that its author may run. Otherwise throws, with the path of each fault. */
export function validateGraph(loop: Loop, graph: Json, now: DecisionContext): string[] {
  return assertRunnable(loop, checkGraph(graph), now);
}

export function validatePatch(loop: Loop, call: Call, now: DecisionContext): string[] {
  return assertRunnable(loop, checkPatch(requireGraph(loop, call), call.args.patch ?? null), now);
}

/** This tells the model early. What binds the graph is its grant, which is checked again when it starts. */
function assertRunnable(loop: Loop, checked: Checked, now: DecisionContext): string[] {
  if (!checked.ok) {
    throw new PawlError('INVALID_DEFINITION', checked.issues.map(({ message }) => message).join('\n'));
  }
  const { tools, gates } = delegatedAuthority(loop, now);
  const allowed = tools.filter((tool) => tool === 'workflow:run' || !isPlanningTool(tool));
  const faults = grantViolations(needsOf(checked.graph), { allowed, gates, ownerOf: () => undefined });
  if (faults.length === 0) return checked.notices;
  throw new PawlError(
    'TOOL_NOT_ALLOWED',
    [...faults, `The tools that a graph of yours may call: ${allowed.join(', ') || 'none'}.`].join('\n'),
  );
}

/**
 * Within a turn, a graph's changes and its runs keep their order, also when calls run together. So the graph
 * that an approver is shown is the one that runs.
 */
export function mustWait({ calls }: Loop, call: Call): boolean {
  if (!changesGraph(call) && !runsDefinedGraph(call)) return false;
  return calls
    .slice(0, calls.indexOf(call))
    .filter(({ dispatched, outcome }) => !dispatched && !outcome)
    .some((earlier) => changesGraph(earlier) || (changesGraph(call) && runsDefinedGraph(earlier)));
}

function changesGraph({ tool }: Call): boolean {
  return tool === 'workflow:define' || tool === 'workflow:patch';
}

function runsDefinedGraph({ tool, args }: Call): boolean {
  return tool === 'workflow:run' && args.workflow_id !== undefined;
}
