import { least, type Json, type JsonObject } from '@pawl/kernel';
import { parseAnswer } from '@pawl/schema';
import { z } from 'zod';
import { grantFor } from '../budget.ts';
import { agentRef, milliseconds, reads, retry, text, writing } from '../graph/fields.ts';
import { agentOf, readBy, withValues } from './asking.ts';
import { nodeKind } from './kind.ts';

const cap = z.int().min(1).optional();

/** Runs an agent to its answer, as a child run with its spec's tools and gates. */
export const agent = nodeKind({
  schema: z.strictObject({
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
  }),
  labels: ['ok', 'error'],
  needs: (node) => ({ model: { agentRef: node.agentRef } }),

  enter(visit) {
    const { stride, node } = visit;
    const { setup } = stride.state;
    const { max_steps, max_tokens, deadline_ms } = node.limits ?? {};
    const values = readBy(visit, node.reads);
    const prompt = withValues(withContract(node.instruction, node.output_contract), values);
    const input = { ...values, agentRef: agentOf(setup, node.agentRef).agentRef, prompt };
    const { gates, maxTokens } = grantFor(stride);
    const grant = {
      gates,
      tools: setup.allowed,
      maxTokens: least(maxTokens, max_tokens),
      maxTurns: max_steps,
      withinMs: deadline_ms,
    };
    visit.wait({
      on: 'call',
      effects: [stride.request('child.started', { type: 'agent:run', input, grant })],
    });
  },

  resume: (visit, { outcome }) =>
    outcome.ok ? visit.succeed(answerOf(outcome.value as JsonObject)) : visit.fault(outcome.error),
});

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
