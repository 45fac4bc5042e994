import type { JsonObject, RunType, WhenBusy } from '@pawl/kernel';
import { allOf } from '@pawl/random-definitions';
import { CHAT_AGENTS, lineOf, textOf, WINDOW_TOKENS } from './chats.ts';
import { casesFor, CAST, graphFor, partNamed, plotOf, processFor } from './plots.ts';

export type Tool = 'shop:look' | 'shop:ship' | 'shop:pay' | 'agent:helper';

/** One agent, what its model and its approvers do, and how its runs must end. */
export interface Scenario {
  /** The tools that the model calls in each turn. It then answers with the receipts that it got. */
  readonly turns: readonly (readonly Tool[])[];
  readonly spec?: JsonObject;
  /** What people do with its approvals. By default, nothing. */
  readonly verdict?: 'approve' | 'reject';
  /** Each of its calls fails the first time. */
  readonly flaky?: boolean;
  /** The code that it must fail with. By default it must complete. */
  readonly error?: string;
}

const CHATTY = { askUser: true, onReject: 'continue' };

const SCENARIOS: Record<string, Scenario> = {
  serial: { turns: [['shop:look'], ['shop:look']] },
  parallel: { turns: [['shop:look', 'shop:look', 'shop:look']], spec: { parallelToolCalls: true } },
  flaky: { turns: [['shop:look']], flaky: true },
  approved: { turns: [['shop:ship']], spec: { approvalTimeoutSeconds: 3600 }, verdict: 'approve' },
  rejected: { turns: [['shop:look', 'shop:ship']], verdict: 'reject', error: 'AGENT_REJECTED' },
  unanswered: {
    turns: [['shop:ship']],
    spec: { approvalTimeoutSeconds: 2 },
    error: 'AGENT_APPROVAL_TIMEOUT',
  },
  overdue: { turns: [['shop:look'], ['shop:ship']], spec: { deadlineSeconds: 4 }, error: 'AGENT_TIMEOUT' },
  delegating: { turns: [['agent:helper', 'agent:helper']], spec: { parallelToolCalls: true } },
  paying: { turns: [['shop:pay'], ['shop:pay']] },
  helper: { turns: [['shop:ship']], verdict: 'approve' },
  [CHAT_AGENTS.sized]: {
    turns: [['shop:look', 'shop:ship']],
    spec: { ...CHATTY, contextTokens: WINDOW_TOKENS },
    verdict: 'approve',
  },
  [CHAT_AGENTS.unsized]: { turns: [['shop:look', 'shop:ship']], spec: CHATTY, verdict: 'reject' },
};

export const AGENTS = Object.keys(SCENARIOS);
/** These stand for a random program where an agent's name would. */
const [GRAPH, PROCESS, CASE] = ['graph', 'process', 'case'];
const PLOTTED = [GRAPH, PROCESS, CASE];
const NOT_ALONE: string[] = ['helper', ...Object.values(CHAT_AGENTS)];
export const ROOT_AGENTS = [...AGENTS.filter((agent) => !NOT_ALONE.includes(agent)), ...PLOTTED];

export function startOf(id: string): {
  type: RunType;
  input: JsonObject;
  conversationId?: string;
  whenBusy?: WhenBusy;
} {
  const line = lineOf(id);
  if (line) {
    const input = { agentRef: agentOf(id), prompt: textOf(id) };
    return { type: 'agent:run', input, conversationId: line.chatId, whenBusy: line.whenBusy };
  }
  if (agentOf(id) === GRAPH) return { type: 'workflow:run', input: { workflow: graphFor(id) } };
  if (agentOf(id) === PROCESS) return { type: 'process:start', input: { processRef: id } };
  if (agentOf(id) === CASE) return { type: 'case:start', input: { caseRef: id } };
  return { type: 'agent:run', input: { agentRef: agentOf(id), prompt: id } };
}

/** What must be published before this run can start, besides the agents. */
export function modelsOf(id: string): { file: string; source: string }[] {
  if (agentOf(id) === CASE) return casesFor(id);
  return agentOf(id) === PROCESS ? [{ file: `${id}.bpmn`, source: processFor(id) }] : [];
}

/** A run's prompt begins with its agent's name, and a call's name with its run's prompt. */
function agentOf(name: string): string {
  return name.slice(0, name.indexOf('-'));
}

export function scenarioOf(name: string): Scenario {
  const scenario = PLOTTED.includes(agentOf(name)) ? { turns: [] } : SCENARIOS[agentOf(name)];
  if (!scenario) throw new Error(`${name} belongs to no scenario.`);
  return scenario;
}

/** The scenarios name every call themselves, so that the ledger need not trust Pawl's keys. */
export const turnName = (prompt: string, turn: number): string => `${prompt}/t${turn}`;
export const receiptOf = (call: string): string => `<${call}>`;
export const RECEIPTS = /<[^>]+>/g;

export function callsOf(prompt: string, turn: number): { tool: Tool; name: string }[] {
  return (scenarioOf(prompt).turns[turn - 1] ?? []).map((tool, index) => {
    const name = `${turnName(prompt, turn)}c${index + 1}`;
    return { tool, name: tool === 'agent:helper' ? `helper-${name}` : name };
  });
}

/** Gives nothing for a model call. */
export function toolOf(call: string): Tool | undefined {
  const part = PLOTTED.includes(agentOf(call)) ? partNamed(call) : undefined;
  if (part?.kind === 'call') return part.tool as Tool;
  const [, turn, position] = /t(\d+)c(\d+)$/.exec(call) ?? [];
  return scenarioOf(call).turns[Number(turn) - 1]?.[Number(position) - 1];
}

/** The code that a run must fail with, or the text that it must answer. */
export function expectedEnding(prompt: string): string {
  if (PLOTTED.includes(agentOf(prompt))) {
    return allOf(plotOf(prompt))
      .map(({ kind, name }) => {
        if (kind === 'agent') return expectedEnding(CAST.promptOf(name));
        return kind === 'call' || kind === 'ask' ? receiptOf(name) : '';
      })
      .join('');
  }
  const { error, turns } = scenarioOf(prompt);
  if (error !== undefined) return error;
  return turns
    .flatMap((_, index) => callsOf(prompt, index + 1))
    .map(({ tool, name }) => (tool === 'agent:helper' ? expectedEnding(name) : receiptOf(name)))
    .join('');
}

/** The deadline outlasts any trial, so a timer that a finished run leaves behind is still there to be found. */
export function specOf(agent: string): string {
  const fields = {
    name: agent,
    maxIterations: 5,
    deadlineSeconds: 86_400,
    allowedToolNamespaces: ['shop'],
    approvalNamespaces: ['shop:ship'],
    approvalMode: 'before',
    subAgents: ['helper'],
    ...SCENARIOS[agent]?.spec,
  };
  return `---\n${JSON.stringify(fields)}\n---\nFollow the script.\n`;
}
