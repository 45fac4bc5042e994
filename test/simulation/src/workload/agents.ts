import type { DefinitionFile } from '@pawl/definitions';
import type { Random } from '../engine/random.ts';

/** Each may call the next. */
const NAMES = ['lead', 'aide', 'clerk'];

export const GATED_TOOLS = ['shop:pay', 'post:wire'];

export interface Agent {
  readonly name: string;
  readonly mode?: 'case';
  readonly subAgent?: string;
  readonly approvalMode?: 'before' | 'after';
  /** 0 is none, for both. */
  readonly approvalTimeoutSeconds: number;
  readonly deadlineSeconds: number;
  readonly parallelToolCalls: boolean;
}

export const GOVERNED: Agent = {
  name: 'handler',
  mode: 'case',
  approvalTimeoutSeconds: 0,
  deadlineSeconds: 0,
  parallelToolCalls: true,
};

/** Most have no deadline, since a deadline also ends a run that is stuck. */
export function drawAgents(random: Random): Agent[] {
  return NAMES.map((name, level) => ({
    name,
    subAgent: NAMES[level + 1],
    approvalMode: random.pick([undefined, 'before', 'after'] as const),
    approvalTimeoutSeconds: random.pick([0, 0, 4, 40]),
    deadlineSeconds: random.chance(0.25) ? random.pick([3, 15, 90]) : 0,
    parallelToolCalls: random.chance(0.5),
  }));
}

/** Each agent's tasks go to a group of its own name. */
export function specOf({
  name,
  subAgent,
  approvalMode,
  approvalTimeoutSeconds,
  ...rest
}: Agent): DefinitionFile {
  const gate = { approvalMode, approvalTimeoutSeconds, approvalNamespaces: GATED_TOOLS, approvers: [name] };
  const fields = {
    name,
    allowedToolNamespaces: ['shop', 'post'],
    subAgents: subAgent ? [subAgent] : [],
    maxDepth: NAMES.length,
    // About half of the agents have a fallback, without another draw.
    ...(rest.parallelToolCalls && { fallbacks: [{ model: 'spare' }] }),
    ...rest,
    ...(approvalMode && gate),
  };
  return { file: `${name}.md`, source: `---\n${JSON.stringify(fields)}\n---\nFollow the script.` };
}
