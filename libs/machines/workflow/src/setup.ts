import { childFor, mayGuard } from '@pawl/calls';
import {
  covers,
  namespaceOf,
  PawlError,
  type Capability,
  type Gate,
  type JsonObject,
  type ModelTarget,
  type WorkflowInput,
} from '@pawl/kernel';
import { schemaToCheck, jsonPath, MAX_PROBLEMS, type Path } from '@pawl/schema';
import { clamp } from './board/reduce.ts';
import { parseResume, stateTool, type Resume } from './checkpoint/envelope.ts';
import type { Graph } from './graph/graph.ts';
import { allNodes } from './graph/walk.ts';
import { kindOf } from './nodes/index.ts';
import type { Needs } from './nodes/kind.ts';

/** Everything that a run of a graph fixes when it starts. */
export interface WorkflowSetup extends Pick<WorkflowInput, 'maxSteps' | 'maxTokens' | 'deadlineSeconds'> {
  readonly graph: Graph;
  /** SHA-256 of the graph as canonical JSON. */
  readonly hash: string;
  /** For the nodes that name no agent of their own. */
  readonly agentRef?: string;
  /** The model of each agent that the graph names and that is published. */
  readonly models: Readonly<Record<string, ModelTarget>>;
  /** The caps of those agents' specs, which bind each visit of a node that calls the model itself. */
  readonly caps?: Readonly<Record<string, ModelCaps>>;
  /** The schema of each tool that the graph names and that is registered. */
  readonly tools: Readonly<Record<string, JsonObject>>;
  /** The namespace of each of its URIs that a server owns. Any other is a signal's. */
  readonly owners: Readonly<Record<string, string>>;
  /** If set, the run and its children may use only what these namespaces and tool names cover. */
  readonly allowed?: readonly string[];
  readonly resume?: Resume;
}

export interface ModelCaps {
  readonly maxTokens?: number;
  readonly maxCost?: number;
}

export interface SetupScope extends Pick<WorkflowSetup, 'hash' | 'agentRef' | 'allowed'> {
  readonly input: WorkflowInput;
  /** Those that the run inherits. */
  readonly gates?: readonly Gate[];
  readonly capabilities: readonly Capability[];
  modelOf(agentRef: string): ModelTarget | undefined;
  capsOf?(agentRef: string): ModelCaps | undefined;
  ownerOf(uri: string): string | undefined;
}

/** Throws a `PawlError` for a graph that reaches past what is allowed, or an input that it cannot start with. */
export function setUpWorkflow(graph: Graph, scope: SetupScope): { setup: WorkflowSetup; warnings: string[] } {
  const { input, hash, agentRef, allowed, capabilities } = scope;
  const { maxSteps, maxTokens, deadlineSeconds, board = {} } = input;
  for (const [key, value = null] of Object.entries(board)) clamp(value, jsonPath(['board', key]));
  const resume = input.resume === undefined ? undefined : parseResume(input.resume, input.resumeForce);

  const needs = needsOf(graph, resume);
  const faults = grantViolations(needs, scope);
  if (faults.length > 0) throw new PawlError('TOOL_NOT_ALLOWED', faults.join('\n'));

  const all = needs.map(([, need]) => need);
  const refs = all.flatMap(({ model }) => (model ? (model.agentRef ?? agentRef ?? []) : []));
  const models = found(refs, (ref) => scope.modelOf(ref));
  const named = all.flatMap(({ tool }) => (tool === undefined || childFor(tool, {}) ? [] : tool));
  const used = capabilities.filter(({ name }) => named.includes(name));
  const schemas = new Map(used.map((tool) => [tool.name, schemaToCheck(tool)]));
  const tools = found(named, (tool) => schemas.get(tool));
  const owners = found(
    all.flatMap(({ uri }) => uri ?? []),
    (uri) => scope.ownerOf(uri),
  );

  const modelless = agentRef === undefined && all.some(({ model }) => model && model.agentRef === undefined);
  return {
    setup: {
      graph,
      hash,
      agentRef,
      models,
      caps: found(refs, (ref) => scope.capsOf?.(ref)),
      tools,
      owners,
      allowed,
      resume,
      maxSteps,
      maxTokens,
      deadlineSeconds,
    },
    warnings: [
      ...(modelless
        ? ['Some nodes have no model. Set workflows.agentRef in pawl.yaml, or give them an agentRef.']
        : []),
      ...missing('The graph names agents that are not published', refs, models),
      ...missing('The graph names tools that no worker has registered', named, tools),
    ],
  };
}

export function needsOf(graph: Graph, resume?: Resume): [Path, Needs][] {
  const { checkpoint } = graph;
  const needs = [...allNodes(graph)].map(([path, node]): [Path, Needs] => [
    path,
    kindOf(node).needs?.(node) ?? {},
  ]);
  if (checkpoint)
    needs.push(
      [['checkpoint'], { tool: stateTool(checkpoint, 'put'), unattended: true }],
      [['checkpoint'], { tool: stateTool(checkpoint, 'get'), unattended: true }],
    );
  if (resume) needs.push([['resume'], { tool: stateTool(resume, 'get'), unattended: true }]);
  return needs;
}

/**
 * Where a graph goes past what it is allowed, or round a gate. A server's resources are within reach of whoever
 * may call one of its tools unasked.
 */
export function grantViolations(
  needs: [Path, Needs][],
  bounds: Pick<SetupScope, 'allowed' | 'gates' | 'ownerOf'>,
): string[] {
  const { allowed, gates = [] } = bounds;
  if (!allowed) return [];
  const gated = (tool: string): boolean => gates.some((gate) => mayGuard(gate, tool));
  const barred = (what: string): string => `uses ${what}, which its author may not use.`;

  const faultOf = ({ tool, unattended, uri, model }: Needs): string | undefined => {
    if (tool !== undefined && !covers(allowed, tool)) return barred(tool);
    if (tool !== undefined && unattended && gated(tool))
      return `uses ${tool}, which needs an approval that only a tool node can wait for.`;
    const owner = uri === undefined ? undefined : bounds.ownerOf(uri);
    if (owner !== undefined && !allowed.some((entry) => namespaceOf(entry) === owner && !gated(entry)))
      return barred(`a resource of ${owner}`);
    const ref = model?.agentRef;
    // `agent:run` reaches no pinned version, which might be one from before a gate.
    if (ref === undefined || (covers(allowed, 'agent:run') && !ref.includes('@'))) return undefined;
    return covers(allowed, `agent:${ref}`) ? undefined : barred(`agent:${ref}`);
  };
  return needs
    .flatMap(([path, need]) => {
      const fault = faultOf(need);
      return fault === undefined ? [] : `${jsonPath(path)} ${fault}`;
    })
    .slice(0, MAX_PROBLEMS);
}

function found<T>(names: readonly string[], find: (name: string) => T | undefined): Record<string, T> {
  const entries = [...new Set(names)].map((name) => [name, find(name)] as const);
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== undefined));
}

function missing(problem: string, names: readonly string[], known: object): string[] {
  const absent = [...new Set(names)].filter((name) => !Object.hasOwn(known, name));
  return absent.length > 0 ? [`${problem}: ${absent.join(', ')}.`] : [];
}
