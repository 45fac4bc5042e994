import type { JsonObject, ModelTarget, ReasoningEffort } from '@pawl/kernel';

/** Up to 4.5, Claude takes a number of tokens to think for, and no effort. */
const CLAUDE_WITH_BUDGET = /claude-(3|(sonnet|opus|haiku)-4(-[015]\b|[-@]\d{8}|$))/;
/** These refuse `thinking: disabled`. */
const CLAUDE_THAT_MUST_THINK = /claude-(fable|mythos|(opus|sonnet)-5-\d\b)/;
const CLAUDE_BUDGETS = { low: 1024, medium: 4096, high: 16_384 };

const GEMINI_BUDGETS = { none: 0, low: 1024, medium: 8192, high: 24_576 };
const LEAST_GEMINI_PRO_BUDGET = 128;
const GEMINI_WITH_MINIMAL = /gemini-3(\.[0-7])?-flash/;

interface ClaudeBody {
  readonly max_tokens: number;
  readonly messages: readonly { role: string; content: string | readonly { type: string }[] }[];
}

/** `temperature` and `reasoningEffort` in the wire format of `body`. Where a model cannot stop reasoning, `none` is its least. */
export function tuningOf(target: ModelTarget, body: JsonObject): JsonObject {
  const { provider, model, temperature, reasoningEffort: effort } = target;
  if (effort === undefined && temperature === undefined) return {};
  switch (provider) {
    case 'openai':
      return 'input' in body
        ? { temperature, reasoning: effort && { effort } }
        : { temperature, reasoning_effort: effort };
    case 'gemini':
      return {
        generationConfig: { temperature, thinkingConfig: effort && geminiThinking(model, effort) },
      };
    case 'anthropic':
      // The API refuses a temperature while the model thinks.
      return {
        ...((effort ?? 'none') === 'none' && { temperature }),
        ...(effort && claudeThinking(model, effort, body as unknown as ClaudeBody)),
      };
  }
}

function claudeThinking(model: string, effort: ReasoningEffort, body: ClaudeBody): JsonObject {
  if (effort === 'none')
    return CLAUDE_THAT_MUST_THINK.test(model)
      ? { output_config: { effort: 'low' } }
      : { thinking: { type: 'disabled' } };
  if (!CLAUDE_WITH_BUDGET.test(model)) return { thinking: { type: 'adaptive' }, output_config: { effort } };

  // Thinking counts against the cap, so half of that is kept for the answer.
  const budget = Math.max(
    CLAUDE_BUDGETS.low,
    Math.min(CLAUDE_BUDGETS[effort], Math.floor(body.max_tokens / 2)),
  );
  const mayThink = budget < body.max_tokens && !beganWithoutThinking(body);
  return mayThink ? { thinking: { type: 'enabled', budget_tokens: budget } } : {};
}

/** With a budget, the first turn since the user's last message must have its thinking. Another model's has none. */
function beganWithoutThinking({ messages }: ClaudeBody): boolean {
  const has = ({ content }: ClaudeBody['messages'][number], type: string): boolean =>
    typeof content !== 'string' && content.some((block) => block.type.endsWith(type));
  const prompt = messages.findLastIndex((each) => each.role === 'user' && !has(each, 'tool_result'));
  const first = messages[prompt + 1];
  return first !== undefined && !has(first, 'thinking');
}

function geminiThinking(model: string, effort: ReasoningEffort): JsonObject {
  if (model.includes('gemini-2')) {
    const least = model.includes('-pro') ? LEAST_GEMINI_PRO_BUDGET : 0;
    return { thinkingBudget: Math.max(GEMINI_BUDGETS[effort], least) };
  }
  if (effort === 'none') return { thinkingLevel: GEMINI_WITH_MINIMAL.test(model) ? 'MINIMAL' : 'LOW' };
  // The first Gemini 3 Pro has only two levels.
  return {
    thinkingLevel: effort === 'medium' && model.includes('gemini-3-pro') ? 'HIGH' : effort.toUpperCase(),
  };
}
