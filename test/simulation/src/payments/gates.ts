import type { DefinitionFile } from '@pawl/definitions';
import type { JsonObject } from '@pawl/kernel';
import type { Random } from '../engine/random.ts';

/** Each may call the next. */
export const CHAIN = ['lead', 'aide', 'clerk'] as const;
/** The agent in case mode. */
export const HANDLER = 'handler';
export type AgentName = (typeof CHAIN)[number] | typeof HANDLER;

/** `bank:wire` declares that it must not repeat, and `bank:pay` declares nothing. */
export const TOOLS = ['bank:pay', 'bank:pay', 'bank:wire'] as const;

/** One agent's gate. Its tasks go to the group that has the agent's name. */
export interface Gate {
  readonly agent: AgentName;
  /** The first version of the agent that has it. */
  readonly since: 1 | 2;
  /** When it is absent, the spec names none, and the gate must hold its calls. */
  readonly mode?: 'before' | 'after';
  /** A namespace or a tool. */
  readonly covers: string;
  /** Whether it lets through the amounts within the limit in the run's context. */
  readonly isConditional: boolean;
  readonly approvalsRequired?: number;
}

export function drawGates(random: Random): Gate[] {
  return ([...CHAIN, HANDLER] as const)
    .filter(() => random.chance(0.75))
    .map((agent) => ({
      agent,
      since: random.pick([1, 1, 2] as const),
      mode: random.pick([undefined, undefined, 'before', 'after'] as const),
      covers: random.pick(['bank', 'bank', 'bank:pay']),
      isConditional: random.chance(0.3),
      approvalsRequired: random.pick([undefined, undefined, 2]),
    }));
}

/** The ledger's own reading of a gate, which shares no code with Pawl's. */
export function appliesTo(gate: Gate, tool: string, amount: unknown, limit: number): boolean {
  return tool.startsWith(gate.covers) && !(gate.isConditional && Number(amount) <= limit);
}

export function specOf(name: AgentName, gate?: Gate): DefinitionFile {
  const [subAgent] = name === HANDLER ? [] : CHAIN.slice(CHAIN.indexOf(name) + 1);
  const reach: JsonObject =
    name === HANDLER
      ? { mode: 'case' }
      : { allowedToolNamespaces: ['bank', 'workflow', 'subagent'], subAgents: subAgent ? [subAgent] : [] };
  const approvals = gate && {
    approvalNamespaces: [gate.covers],
    approvalMode: gate.mode,
    approvalWhen: gate.isConditional ? 'args.amount > context.limit' : undefined,
    approvalsRequired: gate.approvalsRequired,
    approvers: [name],
  };
  const fields = JSON.stringify({ name, maxDepth: 8, ...reach, ...approvals });
  return { file: `${name}.md`, source: `---\n${fields}\n---\nPay what the script says.` };
}
