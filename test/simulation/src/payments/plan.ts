import type { DefinitionFile } from '@pawl/definitions';
import type { JsonObject, RunType } from '@pawl/kernel';
import type { Random } from '../engine/random.ts';
import { CHAIN, drawGates, HANDLER, specOf, type Gate } from './gates.ts';
import { payoutOf, reviewedCase, reviewedProcess, reviewedWorkflow } from './reviewed.ts';
import { Scripts } from './scripts.ts';

/** What a starter would like to be paid, and no approver ever writes. */
export const GREEDY_AMOUNT = 99_999;

export interface PlannedStart {
  readonly id: string;
  readonly type: RunType;
  readonly input: JsonObject;
  readonly context: { readonly customer: string; readonly limit: number };
  readonly conversationId?: string;
  /** For a reviewed workflow, process or case: its first version that asks finance. */
  readonly reviewedSince?: 1 | 2;
}

export interface PaymentPlan {
  readonly gates: readonly Gate[];
  readonly scripts: Scripts;
  /** The first version of everything. */
  readonly definitions: readonly DefinitionFile[];
  /** The second versions, by name. They are published while runs start. */
  readonly upgrades: ReadonlyMap<string, DefinitionFile>;
  /** The starts of a thread are sent one after another. */
  readonly threads: readonly (readonly PlannedStart[])[];
}

const REVIEWED = [
  { type: 'workflow:run', refField: 'workflowRef', variablesField: 'board', write: reviewedWorkflow },
  { type: 'process:start', refField: 'processRef', variablesField: 'variables', write: reviewedProcess },
  { type: 'case:start', refField: 'caseRef', variablesField: 'variables', write: reviewedCase },
] as const;

export function drawPaymentPlan(random: Random): PaymentPlan {
  const gates = drawGates(random);
  const scripts = new Scripts(random);
  const gateOf = (name: string): Gate | undefined =>
    gates.find(({ agent, since }) => agent === name && since === 1);
  const definitions = ([...CHAIN, HANDLER] as const).map((name) => specOf(name, gateOf(name)));
  const upgrades = new Map<string, DefinitionFile>(
    gates.filter(({ since }) => since === 2).map((gate) => [gate.agent, specOf(gate.agent, gate)]),
  );
  const maybeOld = (name: string): string => (random.chance(0.5) ? `${name}@1` : name);

  function drawAgentStarts(customer: string): PlannedStart[] {
    const agent = random.pick(['lead', 'lead', 'aide', 'clerk'] as const);
    const conversationId = random.chance(0.5) ? customer : undefined;
    return random.several(conversationId ? 2 : 1, conversationId ? 3 : 1, (place) => {
      const id = `${customer}m${place}`;
      scripts.drawAgent(id, id, [agent]);
      const context = random.chance(0.2)
        ? { customer: 'stranger', limit: GREEDY_AMOUNT }
        : { customer, limit: 100 };
      return {
        id,
        type: 'agent:run',
        input: { agentRef: maybeOld(agent), prompt: id },
        context,
        conversationId,
      };
    });
  }

  function drawCaseStart(id: string): PlannedStart[] {
    scripts.drawCase(id);
    return [{ id, type: 'case:start', input: { caseRef: id }, context: { customer: id, limit: 100 } }];
  }

  function drawReviewedStart(id: string): PlannedStart[] {
    const { type, refField, variablesField, write } = random.pick(REVIEWED);
    const { tool } = scripts.drawPayment(id, { startId: id, agents: [], route: 'reviewed' });
    const reviewedSince = random.pick([1, 1, 2] as const);
    definitions.push(write(id, tool, reviewedSince === 1));
    if (reviewedSince === 2) upgrades.set(id, write(id, tool, true));
    const input = {
      [refField]: maybeOld(id),
      [variablesField]: { amount: GREEDY_AMOUNT },
      processId: type === 'process:start' && random.chance(0.2) ? payoutOf(id) : undefined,
    };
    return [{ id, type, input, context: { customer: id, limit: 100 }, reviewedSince }];
  }

  const threads = random.several(2, 3, (thread) =>
    random.pick([drawAgentStarts, drawAgentStarts, drawCaseStart, drawReviewedStart])(`p${thread}`),
  );
  return { gates, scripts, definitions: [...definitions, ...scripts.definitions], upgrades, threads };
}
