import { truthOf } from '@pawl/expressions';
import { wellFormed, type JsonObject, type Message, type ModelResponse } from '@pawl/kernel';
import { parseAnswer } from '@pawl/schema';
import { z } from 'zod';
import { exhaustion } from '../budget.ts';
import { agentRef, expression, named, reads, retry, text, writing } from '../graph/fields.ts';
import type { Visit } from '../visit.ts';
import { ask } from './asking.ts';
import { nodeKind, type Question } from './kind.ts';

const schema = z.strictObject({
  kind: z.literal('infer'),
  prompt: text,
  schema: named(z.enum(['string', 'number', 'boolean', 'array', 'object', 'any'])),
  check: expression.optional(),
  retries: z.int().min(0).max(3).optional(),
  agentRef,
  reads,
  retry,
  ...writing,
});
type Infer = z.output<typeof schema>;

/** Asks a model for one JSON object, and again with the faults of an answer that does not fit. */
export const infer = nodeKind({
  schema,
  labels: ['ok', 'error'],
  needs: (node) => ({ model: { agentRef: node.agentRef } }),
  question: questionOf,
  enter: (visit) => ask(visit, questionOf(visit.node)),

  resume(visit, { outcome }) {
    if (!outcome.ok) {
      visit.fault(outcome.error);
      return;
    }
    const { node, builder, frame } = visit;
    const response = outcome.value as ModelResponse;
    builder.record({ type: 'workflow.answered', data: { frame: frame.id, response } });

    const judged = judge(visit, response);
    if ('data' in judged) {
      visit.succeed(judged.data);
      return;
    }
    const problems = wellFormed(judged.problems.join('; '));
    const earlier = frame.doing?.on === 'model' ? frame.doing.exchanges : [];
    if (earlier.length / 2 >= (node.retries ?? 1) || response.calls.length > 0 || exhaustion(builder)) {
      visit.fault({
        code: 'LLM_ERROR',
        reason: 'invalid_output',
        message: `The answer does not fit: ${problems}`,
      });
      return;
    }
    const exchange: Message[] = [
      { role: 'assistant', response },
      {
        role: 'user',
        text: `Your answer does not fit: ${problems}\nAnswer again, with the JSON object alone.`,
      },
    ];
    ask(visit, questionOf(node), [...earlier, ...exchange]);
  },
});

function questionOf({ agentRef, prompt, schema: fields, reads }: Infer): Question {
  return {
    agentRef,
    system: 'You answer with one JSON object, and nothing else.',
    prompt: `${prompt}\n\nThe object's fields, with their types: ${JSON.stringify(fields)}`,
    reads,
  };
}

function judge({ node, meter }: Visit<Infer>, { text }: ModelResponse): ReturnType<typeof parseAnswer> {
  const fields = Object.entries(node.schema);
  const parsed = parseAnswer(text, {
    type: 'object',
    properties: Object.fromEntries(fields.map(([field, type]) => [field, type === 'any' ? {} : { type }])),
    required: fields.map(([field]) => field),
  });
  if (!('data' in parsed) || node.check === undefined) return parsed;
  return truthOf(node.check, parsed.data as JsonObject, meter)
    ? parsed
    : { problems: [`it must satisfy ${node.check}`] };
}
