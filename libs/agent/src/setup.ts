import { subAgentOf } from '@pawl/capability';
import { renderTemplate } from '@pawl/expression';
import {
  LIMITS,
  namespaceOf,
  PawlError,
  type Capability,
  type Grant,
  type JsonObject,
  type RunType,
} from '@pawl/kernel';
import { closest } from 'fastest-levenshtein';
import { allows, isGranted, offerTools, type Tool } from './offer.ts';
import { withPrimer } from './planning/primer.ts';
import type { AgentSpec } from './spec/spec.ts';

/** Everything that a loop freezes when it starts, so that each request only extends the one before. */
export interface AgentSetup {
  readonly spec: Omit<AgentSpec, 'instruction'>;
  readonly system: string;
  readonly tools: readonly Tool[];
  /** The part of one tool result that the model is shown. */
  readonly toolResultChars: number;
  /** If it may spawn: the input, but for a prompt, that starts this very agent again. */
  readonly twin?: JsonObject;
}

export interface Surroundings {
  readonly inputs: JsonObject;
  readonly context: JsonObject;
  /** Every registered tool. */
  readonly capabilities: readonly Capability[];
  /** The spec, as `name@version`. */
  readonly ref?: string;
  /** Absent for a root run. */
  readonly grant?: Grant;
  /** The description of each sub-agent whose ref resolves. */
  readonly subAgents: ReadonlyMap<string, string | undefined>;
}

/** How often a structured answer that fails its schema is asked for again. */
export const MOST_REASKS = 2;

/** Throws a `PawlError` when the instruction cannot be rendered from the inputs, or a gate names no tool. */
export function setUpAgent(
  type: RunType,
  written: AgentSpec,
  surroundings: Surroundings,
): { setup: AgentSetup; warnings: string[] } {
  const { instruction, ...spec } = type === 'ai:generate' ? completionOnly(written) : written;
  // In case mode any registered tool may come to be offered, and none is until the case says so.
  const governed = spec.mode === 'case';
  const { tools, warnings } = governed ? { tools: [], warnings: [] } : offerTools(spec, surroundings);
  if (governed)
    checkGates({ ...spec, allowedToolNamespaces: spec.approvalNamespaces }, surroundings.capabilities);
  else checkGates(spec, tools);
  const { grant, inputs, ref = spec.name } = surroundings;
  const granted = tools.filter(({ name }) => isGranted(grant, name));
  const spawns = granted.some(({ name }) => name === 'subagent:spawn');
  const system = renderTemplate(instruction, surroundings);
  return {
    setup: {
      spec,
      system,
      tools: withPrimer(granted),
      toolResultChars: LIMITS.toolResultChars,
      ...(spawns && { twin: { ...inputs, agentRef: ref, prompt: '' } }),
    },
    warnings,
  };
}

/** A gate that misspells its operation would let the real one through. */
function checkGates(spec: AgentSetup['spec'], tools: readonly Capability[]): void {
  for (const gate of spec.approvalNamespaces) {
    const offered = tools.map(({ name }) => name).filter((name) => namespaceOf(name) === namespaceOf(gate));
    if (
      !gate.includes(':') ||
      subAgentOf(gate) ||
      offered.length === 0 ||
      offered.includes(gate) ||
      !allows(spec, gate)
    )
      continue;
    throw new PawlError(
      'AGENT_SPEC_ERROR',
      `approvalNamespaces names ${gate}, which is not a registered tool. Did you mean ${closest(gate, offered)}?`,
    );
  }
}

function completionOnly(spec: AgentSpec): AgentSpec {
  const maxIterations = spec.outputSchema ? 1 + MOST_REASKS : 1;
  return { ...spec, allowedToolNamespaces: [], subAgents: [], maxIterations };
}
