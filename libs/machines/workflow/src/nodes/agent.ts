import { childFor, START_SCHEMA, subAgentCapability } from '@pawl/calls';
import { least, type Json, type JsonObject, type Panel } from '@pawl/kernel';
import { parseAnswer } from '@pawl/schema';
import { z } from 'zod';
import { grantFor } from '../budget.ts';
import { agentRef, milliseconds, reads, retry, text, writing } from '../graph/fields.ts';
import type { Visit } from '../visit.ts';
import { agentOf, readBy, withValues } from './asking.ts';
import { handleGateDecision, gateOn, openGateTask } from './gated.ts';
import { nodeKind } from './kind.ts';

const cap = z.int().min(1).optional();

const schema = z.strictObject({
  kind: z.literal('agent'),
  instruction: text,
  agentRef,
  reads,
  output_contract: z.unknown().optional(),
  limits: z
    .strictObject({ max_steps: cap, max_tokens: cap, deadline_ms: milliseconds.optional() })
    .optional(),
  retry,
  ...writing,
});
type Agent = z.output<typeof schema>;

/** Runs an agent to its answer, as a child run with its spec's tools and gates. */
export const agent = nodeKind({
  schema,
  labels: ['ok', 'error'],
  needs: (node) => ({ model: { agentRef: node.agentRef } }),

  enter(visit) {
    const { instruction, output_contract, reads } = visit.node;
    const values = readBy(visit, reads);
    const prompt = withValues(withContract(instruction, output_contract), values);
    const { tool, agentRef } = calleeOf(visit);
    startAgentOrAskGate(visit, tool === 'agent:run' ? { ...values, agentRef, prompt } : { prompt }, []);
  },

  resume(visit, { effect, outcome }) {
    if (effect.kind === 'task') handleGateDecision(visit, effect, outcome, startAgentOrAskGate);
    else if (outcome.ok) visit.succeed(answerOf(outcome.value as JsonObject));
    else visit.fault(outcome.error);
  },
});

/** Inherited gates see the node as the call by which the graph's author would start that agent. */
function calleeOf({ builder, node }: Visit<Agent>): { tool: string; agentRef: string; schema: JsonObject } {
  const { setup } = builder.state;
  const { agentRef } = agentOf(setup, node.agentRef);
  const { name, schema } = subAgentCapability(agentRef, undefined);
  return setup.allowed?.includes('agent:run') && !setup.allowed.includes(name)
    ? { tool: 'agent:run', agentRef, schema: START_SCHEMA }
    : { tool: name, agentRef, schema };
}

function startAgentOrAskGate(visit: Visit<Agent>, args: JsonObject, cleared: readonly Panel[]): void {
  const { builder, node } = visit;
  const { tool, agentRef, schema } = calleeOf(visit);
  const gate = gateOn(visit, { tool, args, cleared });
  if (gate) {
    openGateTask(visit, gate, { tool, args, cleared }, schema);
    return;
  }

  const { max_steps, max_tokens, deadline_ms } = node.limits ?? {};
  const input = { ...readBy(visit, node.reads), agentRef, ...childFor(tool, args)?.input };
  const inherited = grantFor(builder);
  const grant = {
    ...inherited,
    maxTokens: least(inherited.maxTokens, max_tokens),
    maxTurns: max_steps,
    withinMs: deadline_ms,
  };
  visit.wait({
    on: 'call',
    effects: [builder.request('child.started', { type: 'agent:run', input, grant, gatedBy: cleared[0] })],
  });
}

function withContract(instruction: string, contract: unknown): string {
  if (contract == null) return instruction;
  return `${instruction}\n\nYour answer must meet this contract: ${typeof contract === 'string' ? contract : JSON.stringify(contract)}`;
}

/** An answer that is a JSON object or array goes on the board as that, so that pointers reach into it. */
function answerOf({ text, data }: JsonObject): Json {
  if (data !== undefined) return data;
  const parsed = parseAnswer(text as string, { type: ['object', 'array'] });
  return 'data' in parsed ? parsed.data : (text ?? null);
}
