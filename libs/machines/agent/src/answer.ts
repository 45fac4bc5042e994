import { wellFormed, type Json, type JsonObject, type DecisionContext } from '@pawl/kernel';
import { parseAnswer } from '@pawl/schema';
import { fail, type Decided } from './events.ts';
import { applyEvents } from './evolve.ts';
import { nextTurn } from './next-turn.ts';
import { MOST_REASKS } from './setup.ts';
import type { Loop } from './state.ts';

/** Ends the loop with what the model said, or asks again if that does not fit `outputSchema`. */
export function handleFinalAnswer(loop: Loop, now: DecisionContext): Decided {
  const { outputKey, outputSchema } = loop.setup.spec;
  const text = loop.said;
  const complete = (output: JsonObject, value: Json): Decided => [
    { type: 'run.completed', data: { output: outputKey ? { [outputKey]: value, ...output } : output } },
  ];
  if (!outputSchema) return complete({ text }, text);

  const parsed = parseAnswer(text, outputSchema);
  if ('data' in parsed) return complete({ text, data: parsed.data }, parsed.data);

  const problems = parsed.problems.join('; ');
  if (loop.reasks >= MOST_REASKS) {
    return fail('LLM_ERROR', `The answer does not match outputSchema: ${problems}`, 'invalid_output');
  }
  const reask = `Your answer does not match the required JSON Schema: ${problems}\nAnswer again, with the JSON alone.`;
  const reasked: Decided = [{ type: 'agent.reasked', data: { text: wellFormed(reask) } }];
  return [...reasked, ...nextTurn(applyEvents(loop, reasked), now)];
}
