import { renderGroups } from '@pawl/calls';
import { renderTemplate } from '@pawl/expressions';
import {
  LIMITS,
  sameGate,
  type Capability,
  type Gate,
  type Grant,
  type JsonObject,
  type RunType,
} from '@pawl/kernel';
import { instructionInputs } from './instruction-inputs.ts';
import { isGranted, offerTools, ownTools, withAliases, type Tool } from './offer.ts';
import { withPrimer } from './planning/primer.ts';
import { withServerInstructions } from './server-instructions.ts';
import { pinSkills, withSkillList, type FindSkill, type PinnedSkill } from './skills.ts';
import { narrowTo } from './spec/narrow.ts';
import { gateOf, hasGate, type AgentSpec } from './spec/spec.ts';

/** Everything that a loop freezes when it starts, so that each request only extends the one before. */
export interface AgentSetup {
  readonly spec: Omit<AgentSpec, 'instruction'>;
  readonly system: string;
  readonly tools: readonly Tool[];
  /** The versions that `pawl:skill` loads. */
  readonly skills?: readonly PinnedSkill[];
  /** The part of one tool result that the model is shown. */
  readonly toolResultChars: number;
  /** When the run is of another version than the current one: that version's gate, which holds its calls too. */
  readonly currentGate?: Gate;
  /** If it may spawn: the input, but for a prompt, that starts this very agent again. */
  readonly twin?: JsonObject;
}

export interface SetupScope {
  readonly inputs: JsonObject;
  readonly context: JsonObject;
  /** Every registered tool. */
  readonly capabilities: readonly Capability[];
  /** The spec, as `name@version`. */
  readonly ref?: string;
  /** The current version of the spec, if the run is of another. */
  readonly current?: AgentSpec;
  /** Absent for a root run. */
  readonly grant?: Grant;
  /** The description of each sub-agent whose ref resolves. */
  readonly subAgents: ReadonlyMap<string, string | undefined>;
  /** Without it, no skill is published. */
  readonly findSkill?: FindSkill;
}

/** How often a structured answer that fails its schema is asked for again. */
export const MOST_REASKS = 2;

/** Throws a `PawlError` when the instruction or a group's name cannot be filled in, or a skill is missing. */
export function setUpAgent(
  type: RunType,
  written: AgentSpec,
  scope: SetupScope,
): { setup: AgentSetup; warnings: string[] } {
  const { context, grant, inputs, ref = written.name } = scope;
  // A completion calls no tool, so nobody is ever asked about it.
  const isCompletion = type === 'ai:generate';
  const current = isCompletion ? undefined : scope.current;
  const { instruction, ...spec } = isCompletion
    ? completionOnly(written)
    : withGroups(current ? narrowTo(current, written) : written, context);
  const currentGate = current && hasGate(current) && addedGate(withGroups(current, context), spec);
  // In case mode any registered tool may come to be offered, and none is until the case says so.
  const governed = spec.mode === 'case';
  const { tools, warnings } = governed
    ? { tools: withAliases(ownTools(spec)), warnings: [] }
    : offerTools(spec, scope);
  const granted = tools.filter(({ name }) => isGranted(grant, name));
  const spawns = granted.some(({ name }) => name === 'subagent:spawn');
  const skills = pinSkills(spec.skills ?? [], scope.findSkill);
  const system = withSkillList(
    renderTemplate(instruction, { inputs: instructionInputs(inputs), context }),
    skills,
  );
  return {
    setup: {
      spec,
      system: withServerInstructions(system, granted, scope.capabilities),
      tools: withPrimer(granted),
      toolResultChars: LIMITS.toolResultChars,
      ...(skills.length > 0 && { skills }),
      ...(currentGate && { currentGate }),
      ...(spawns && { twin: { ...inputs, agentRef: ref, prompt: '' } }),
    },
    warnings,
  };
}

/** Fills in the templates that name the spec's groups. */
function withGroups(spec: AgentSpec, context: JsonObject): AgentSpec {
  const { approvers, escalation } = spec;
  return {
    ...spec,
    approvers: renderGroups(approvers, context),
    ...(escalation && { escalation: { ...escalation, groups: renderGroups(escalation.groups, context) } }),
  };
}

/** The current version's gate, unless the version that runs has the same one, in the same mode or a stricter. */
function addedGate(current: AgentSpec, running: AgentSetup['spec']): Gate | undefined {
  const [added, own] = [gateOf(current), gateOf(running)];
  const isAsStrict = running.approvalMode === 'before' || current.approvalMode === 'after';
  return added && own && isAsStrict && sameGate(added, own) ? undefined : added;
}

function completionOnly(spec: AgentSpec): AgentSpec {
  const maxIterations = spec.outputSchema ? 1 + MOST_REASKS : 1;
  return {
    ...spec,
    allowedToolNamespaces: [],
    subAgents: [],
    skills: undefined,
    askUser: undefined,
    maxIterations,
  };
}
