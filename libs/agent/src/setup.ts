import { renderTemplate } from '@pawl/expression';
import { LIMITS, type Capability, type JsonObject, type RunType } from '@pawl/kernel';
import { offerTools, type Tool } from './offer.ts';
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
  /** The description of each sub-agent whose ref resolves. */
  readonly subAgents: ReadonlyMap<string, string | undefined>;
}

/** How often a structured answer that fails its schema is asked for again. */
export const MOST_REASKS = 2;

/** Throws a `PawlError` when the instruction cannot be rendered from the inputs. */
export function setUpAgent(
  type: RunType,
  written: AgentSpec,
  surroundings: Surroundings,
): { setup: AgentSetup; warnings: string[] } {
  const { instruction, ...spec } = type === 'ai:generate' ? completionOnly(written) : written;
  const { tools, warnings } = offerTools(spec, surroundings);
  const system = renderTemplate(instruction, surroundings);
  return { setup: { spec, system, tools, toolResultChars: LIMITS.toolResultChars }, warnings };
}

function completionOnly(spec: AgentSpec): AgentSpec {
  const maxIterations = spec.outputSchema ? 1 + MOST_REASKS : 1;
  return { ...spec, allowedToolNamespaces: [], subAgents: [], maxIterations };
}
