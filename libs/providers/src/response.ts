import {
  isJsonObject,
  LIMITS,
  nestsDeeperThan,
  wellFormed,
  type ModelResponse,
  type ToolCall,
} from '@pawl/kernel';
import { holdsTooManyValues, TOO_MANY_VALUES } from '@pawl/schema';
import type { Adapter } from './adapters/adapter.ts';
import { bareName } from './adapters/calls.ts';
import { BOUNDED, CallFailure } from './failure.ts';
import { embeddedFailure } from './http-failure.ts';
import type { Prompt } from './prompt.ts';
import { restoreKeys } from './schema/tool-schema.ts';
import { withoutThinkBlock } from './think-block.ts';

/** Arguments at the nesting limit, inside the few levels that a wire format wraps around them. */
const RAW_NESTING = LIMITS.nesting + 4;

/** The checks that all wire formats share. Throws `CallFailure` unless the body holds a usable turn. */
export function readResponse(adapter: Adapter, prompt: Prompt, body: unknown): ModelResponse {
  // A body with a `status` is from the Responses API, whose adapter reads the error beside it.
  if (isJsonObject(body) && body.error && typeof body.status !== 'string') throw embeddedFailure(body.error);
  if (isJsonObject(body) && body.object === 'error') throw embeddedFailure(body);

  const {
    text: written,
    calls,
    paused,
    raw,
    finishReason,
    id,
    model,
  } = adapter.readTurn(body, prompt.target);
  const text = prompt.target.baseURL === undefined ? written : withoutThinkBlock(written, prompt.expectsJson);
  if (!paused && calls.length === 0 && text.trim() === '' && !endsPausedText(prompt)) {
    throw new CallFailure('empty', finishReason, BOUNDED);
  }
  if (calls.length > LIMITS.turnCalls) {
    const detail = `The turn has ${calls.length} calls, and may have ${LIMITS.turnCalls}.`;
    throw new CallFailure('malformed', detail, BOUNDED);
  }
  if (nestsDeeperThan(raw, RAW_NESTING)) {
    throw new CallFailure('malformed', `The turn nests deeper than ${LIMITS.nesting} levels.`, BOUNDED);
  }
  checkSize(text, calls);
  return wellFormed<ModelResponse>({
    text,
    calls: calls.map((call) => withOriginalKeys(withOfferedName(call, prompt), prompt)),
    // Calls must be answered, so a turn that has them goes on as any other does.
    ...(paused && calls.length === 0 && { paused }),
    raw,
    finishReason,
    ...(id && { id }),
    ...(model && { model }),
  });
}

function checkSize(text: string, calls: readonly ToolCall[]): void {
  const parts = [text, ...calls.map((call) => ('args' in call ? call.args : ''))].flatMap((part) =>
    part ? JSON.stringify(part) : [],
  );
  if (parts.reduce((sum, json) => sum + Buffer.byteLength(json), 0) > LIMITS.valueBytes) {
    const detail = `The turn's text and arguments take more than ${LIMITS.valueBytes} bytes.`;
    throw new CallFailure('malformed', detail, BOUNDED);
  }
  if (holdsTooManyValues(parts.join()))
    throw new CallFailure('malformed', `The turn ${TOO_MANY_VALUES}.`, BOUNDED);
}

/** The last piece of a paused turn may be empty, if the pieces before it were not. */
function endsPausedText({ messages }: Prompt): boolean {
  const pieces = messages.slice(messages.findLastIndex(({ role }) => role !== 'assistant') + 1);
  return pieces.some((piece) => piece.role === 'assistant' && piece.response.text.trim() !== '');
}

function withOfferedName(call: ToolCall, { tools }: Prompt): ToolCall {
  const name = bareName(call.name);
  return name !== call.name && tools.some((tool) => tool.name === name) ? { ...call, name } : call;
}

function withOriginalKeys(call: ToolCall, { tools }: Prompt): ToolCall {
  const aliases = tools.find((tool) => tool.name === call.name)?.aliases;
  return aliases?.size && 'args' in call ? { name: call.name, args: restoreKeys(call.args, aliases) } : call;
}
