import type { JsonObject, Message, ModelTarget, Part } from '@pawl/kernel';
import type OpenAI from 'openai';
import { z } from 'zod';
import { BOUNDED, CallFailure } from '../failure.ts';
import { dataURL, partsAfterResults } from '../files/attach.ts';
import { embeddedFailure } from '../http-failure.ts';
import { streaming } from '../streams/chat.ts';
import type { Adapter } from './adapter.ts';
import { anyJson, label, parseBody, withoutNulls } from './body.ts';
import { CallIds, callName, NO_SIGNATURE, readTextCall, replayName } from './calls.ts';
import { dialect, pdfName, takesType, usageReader } from './openai.ts';
import { checkStop, NO_STOP_REASON, type StopReasons } from './stop.ts';
import { countingTotal } from './usage.ts';

/** OpenAI's own, and those of compatible servers. Some give none for a turn that is whole. */
const STOP_REASONS: StopReasons = {
  ...Object.fromEntries(
    [
      'stop',
      'eos',
      'eos_token',
      'end_turn',
      'stop_sequence',
      'tool_calls',
      'tool_use',
      'function_call',
      NO_STOP_REASON,
    ].map((stop) => [stop, null]),
  ),
  length: 'truncated',
  max_tokens: 'truncated',
  model_length: 'context_too_long',
  model_context_window_exceeded: 'context_too_long',
  content_filter: 'refused',
  sensitive: 'refused',
  error: 'unavailable',
  abort: 'unavailable',
  network_error: 'unavailable',
  insufficient_system_resource: 'unavailable',
};
/** Gemini's reasons for a broken call, which gateways pass on in several spellings. */
const BROKEN_CALL = /malformed_function_call|unexpected_tool_call/i;

/** OpenAI's limit in this API. Compatible servers have their own, or none. */
const MOST_TOOLS = 128;
const OPENAI_MODEL = /^(gpt-|o)\d/;

/** Models that refuse a past turn with no trace of reasoning. Other servers may refuse the placeholders. */
const NEEDS_SIGNATURE = /gemini-/i;
const NEEDS_REASONING = /^(deepseek|kimi)-/i;

const Completion = z.object({
  id: label,
  model: label,
  choices: z
    .array(z.object({ finish_reason: label, native_finish_reason: label, error: anyJson, message: anyJson }))
    .min(1),
});
const Reply = z.object({
  content: z.union([z.string(), z.array(z.looseObject({ type: z.string() }))]).nullish(),
  refusal: label,
  tool_calls: z
    .array(
      z.object({
        id: label,
        function: z.object({ name: callName, arguments: anyJson }),
        extra_content: anyJson,
      }),
    )
    .nullish(),
  // Compatible servers need their reasoning back, under whichever of these names they gave it.
  reasoning_content: anyJson,
  reasoning: anyJson,
  reasoning_details: anyJson,
});

/** Chat Completions. `raw` is the assistant's message, without its role and the `type` of its calls. */
export const adapter: Adapter = {
  dialect,
  streaming,
  takesType,

  send({ target, system, tools, messages, outputSchema }, post) {
    checkToolCount(target, tools.length);
    const ids = new CallIds();
    const offers = tools.map(({ name, description, schema }) => ({
      type: 'function' as const,
      function: { name, description, parameters: schema, strict: false },
    }));
    const transcript = messages.flatMap((message) => render(message, ids));
    const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
      model: target.model,
      ...outputCap(target),
      ...(offers.length > 0 && { tools: offers }),
      ...(outputSchema && {
        response_format: {
          type: 'json_schema',
          json_schema: { name: 'answer', schema: outputSchema, strict: true },
        },
      }),
      messages: system ? [{ role: 'system', content: system }, ...transcript] : transcript,
    };
    return post({ path: '/chat/completions', body: body as unknown as JsonObject });
  },

  readUsage: countingTotal(usageReader('prompt_tokens', 'completion_tokens')),

  readTurn(body) {
    const { id, model, choices } = parseBody(Completion, body);
    const [choice] = choices;
    if (choice?.error) throw embeddedFailure(choice.error);
    const finishReason = choice?.finish_reason?.trim() ? choice.finish_reason : NO_STOP_REASON;
    const brokenCall = [finishReason, choice?.native_finish_reason ?? ''].find((stop) =>
      BROKEN_CALL.test(stop),
    );
    if (brokenCall) throw new CallFailure('malformed', brokenCall, BOUNDED);
    checkStop(STOP_REASONS, finishReason.toLowerCase());

    const { refusal, tool_calls, ...message } = parseBody(Reply, choice?.message);
    if (refusal) throw new CallFailure('refused', `refusal: ${refusal}`);
    // Some servers add a call with nothing in it.
    const written = (tool_calls ?? []).filter(({ function: call }) => call.name || call.arguments);
    // Without a stop reason, a call that was cut off after its name looks like one that has no arguments.
    if (finishReason === NO_STOP_REASON && written.some(({ function: call }) => !call.arguments))
      throw new CallFailure('malformed', 'A call has no arguments, and the turn no stop reason.', BOUNDED);
    const read = written.map(({ function: { name, arguments: args }, ...rest }) => {
      const { call, replay } = readTextCall(name, args);
      return { call, raw: withoutNulls({ ...rest, function: { name, arguments: replay } }) };
    });
    // Gateways to Claude refuse blank text in a past turn, and OpenAI an empty list of parts.
    const isBlank = Array.isArray(message.content) ? message.content.length === 0 : !message.content?.trim();
    const raw = withoutNulls({
      ...message,
      content: isBlank ? null : message.content,
      tool_calls: read.length > 0 ? read.map((one) => one.raw) : null,
    });
    return {
      text: textOf(message.content),
      calls: read.map((one) => one.call),
      raw,
      finishReason,
      id,
      model,
    };
  },

  rebuild({ text, calls }, { model }) {
    const signed = NEEDS_SIGNATURE.test(model);
    const tool_calls = calls.map(({ name, args }, position) => ({
      function: { name, arguments: JSON.stringify(args) },
      ...(signed && position === 0 && { extra_content: { google: { thought_signature: NO_SIGNATURE } } }),
    }));
    return {
      ...(text && { content: text }),
      ...(NEEDS_REASONING.test(model) && { reasoning_content: ' ' }),
      ...(calls.length > 0 && { tool_calls }),
    };
  },
};

function checkToolCount({ model, baseURL }: ModelTarget, count: number): void {
  if (count <= MOST_TOOLS || (baseURL !== undefined && !OPENAI_MODEL.test(model))) return;
  const problem = `The agent has ${count} tools, and Chat Completions takes ${MOST_TOOLS}.`;
  throw new CallFailure('bad_request', `${problem} Allow it fewer, or set api: responses.`);
}

/** OpenAI's reasoning models refuse `max_tokens`, and some compatible servers ignore its successor. */
function outputCap({ maxTokens, maxTokensField, baseURL }: ModelTarget): Record<string, number> {
  const field = maxTokensField ?? (baseURL === undefined ? 'max_completion_tokens' : 'max_tokens');
  return maxTokens === undefined ? {} : { [field]: maxTokens };
}

function textOf(content: z.infer<typeof Reply>['content']): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : '')).join('');
}

function render(message: Message, ids: CallIds): OpenAI.ChatCompletionMessageParam[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: message.parts?.map(renderPart) ?? message.text }];
    case 'assistant': {
      const raw = message.response.raw as { tool_calls?: { id?: string; function: { name: string } }[] };
      const calls = raw.tool_calls?.map((call) => ({
        ...call,
        id: ids.assign(call.id),
        type: 'function',
        function: { ...call.function, name: replayName(call.function.name) },
      }));
      const tool_calls = calls as OpenAI.ChatCompletionMessageToolCall[] | undefined;
      return [{ role: 'assistant', content: null, ...raw, tool_calls }];
    }
    case 'tool': {
      const answers = ids
        .answer(message.results)
        .map(({ id, content }) => ({ role: 'tool' as const, tool_call_id: id, content }));
      // A tool message takes only text.
      const content = partsAfterResults(message.results.flatMap(({ files = [] }) => files)).map(renderPart);
      return content.length > 0 ? [...answers, { role: 'user', content }] : answers;
    }
  }
}

function renderPart(part: Part): OpenAI.ChatCompletionContentPart {
  if (part.type === 'text') return { type: 'text', text: part.text };
  return part.mediaType === 'application/pdf'
    ? { type: 'file', file: { filename: pdfName(part), file_data: dataURL(part) } }
    : { type: 'image_url', image_url: { url: dataURL(part) } };
}
