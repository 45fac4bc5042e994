import { subAgentOf } from '@pawl/capability';
import { renderTemplate } from '@pawl/expression';
import {
  covers,
  LIMITS,
  namespaceOf,
  PawlError,
  type Capability,
  type JsonObject,
  type RunType,
} from '@pawl/kernel';
import { closest } from 'fastest-levenshtein';
import { allows, offerTools, type Tool } from './offer.ts';
import type { AgentSpec } from './spec/spec.ts';

/** Everything that a loop freezes when it starts, so that each request only extends the one before. */
export interface AgentSetup {
  readonly spec: Omit<AgentSpec, 'instruction'>;
  readonly system: string;
  readonly tools: readonly Tool[];
  /** The part of one tool result that the model is shown. */
  readonly toolResultChars: number;
}

export interface Surroundings {
  readonly inputs: JsonObject;
  readonly context: JsonObject;
  /** Every registered tool. */
  readonly capabilities: readonly Capability[];
  /** If set, the run's parent allows it only what these namespaces and names cover. */
  readonly granted?: readonly string[];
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
  const { tools, warnings } = offerTools(spec, surroundings);
  checkGates(spec, tools);
  const { granted } = surroundings;
  const system = renderTemplate(instruction, surroundings);
  return {
    setup: {
      spec,
      system,
      tools: tools.filter(({ name }) => !granted || covers(granted, name)),
      toolResultChars: LIMITS.toolResultChars,
    },
    warnings,
  };
}

/** A gate that misspells its operation would let the real one through. */
function checkGates(spec: AgentSetup['spec'], tools: readonly Tool[]): void {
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
