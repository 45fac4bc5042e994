import type Anthropic from '@anthropic-ai/sdk';
import {
  isTextType,
  type JsonObject,
  type Message,
  type Part,
  type ToolCall,
  type ToolResult,
} from '@pawl/kernel';
import { z } from 'zod';
import { decodeText, labelled } from '../files/attach.ts';
import type { Dialect } from '../prompt.ts';
import { streaming } from '../streams/anthropic.ts';
import type { Adapter } from './adapter.ts';
import { anyJson, label, parseBody, withoutNulls } from './body.ts';
import { CallIds, callName, readCall, replayName } from './calls.ts';
import { checkStop, NO_STOP_REASON, type StopReasons } from './stop.ts';
import { tokens, usageOf } from './usage.ts';

/** The API requires a cap. This one leaves room to think, and every current model takes it. */
const DEFAULT_MAX_TOKENS = 16_384;

const STOP_REASONS: StopReasons = {
  end_turn: null,
  stop_sequence: null,
  tool_use: null,
  pause_turn: null,
  max_tokens: 'truncated',
  model_context_window_exceeded: 'context_too_long',
  refusal: 'refused',
  schema_enforcement_failed: 'malformed',
};

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

const dialect: Dialect = {
  propertyKey: /^[\w.-]{1,64}$/,
  output: { keywords: ['const'], optionalProperties: 24 },
  // Structured output came with Claude 4.5.
  constrainsOutput: ({ target }) => !/claude-(3|(sonnet|opus)-4(-[01]\b|[-@]\d{8}|$))/.test(target.model),
};

const Ending = z.object({
  id: label,
  model: label,
  stop_reason: label,
  stop_details: z.object({ category: label, explanation: label }).nullish().catch(null),
});
const Content = z.object({ content: z.array(z.looseObject({ type: z.string() })) });
const Text = z.object({ text: z.string() });
const ToolUse = z.object({ name: callName, input: anyJson });
const Usage = z.object({
  usage: z.object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_creation_input_tokens: tokens.nullish(),
    cache_read_input_tokens: tokens.nullish(),
    output_tokens_details: z.object({ thinking_tokens: tokens.nullish() }).nullish(),
  }),
});

/** The Messages API. `raw` is the turn's content blocks. */
export const adapter: Adapter = {
  dialect,
  streaming,
  takesType: (type) => IMAGE_TYPE.test(type) || type === 'application/pdf' || isTextType(type),

  send({ target, system, tools, messages, outputSchema }, post) {
    const ids = new CallIds();
    const offers = tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: schema as Anthropic.Tool.InputSchema,
    }));
    const body: Anthropic.MessageCreateParamsNonStreaming = {
      model: target.model,
      max_tokens: target.maxTokens ?? DEFAULT_MAX_TOKENS,
      ...(system.trim() && { system }),
      ...(offers.length > 0 && { tools: offers }),
      ...(outputSchema && { output_config: { format: { type: 'json_schema', schema: outputSchema } } }),
      messages: messages.flatMap((message) => render(message, ids)),
    };
    return post({ path: '/v1/messages', body: body as unknown as JsonObject });
  },

  readUsage(body) {
    const usage = Usage.safeParse(body).data?.usage;
    if (!usage) return undefined;
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
    return usageOf(usage.input_tokens + (read ?? 0) + (written ?? 0), usage.output_tokens, {
      cacheReadTokens: read,
      cacheWriteTokens: written,
      reasoningTokens: usage.output_tokens_details?.thinking_tokens,
    });
  },

  readTurn(body) {
    const { id, model, stop_reason: finishReason = NO_STOP_REASON, stop_details } = parseBody(Ending, body);
    checkStop(STOP_REASONS, finishReason, stop_details ? JSON.stringify(stop_details) : undefined);

    let text = '';
    const calls: ToolCall[] = [];
    const raw = parseBody(Content, body).content.flatMap((block) => {
      if (block.type === 'text') {
        const piece = parseBody(Text, block).text;
        text += piece;
        // The API writes blank text blocks, and refuses to read them.
        if (piece.trim() === '') return [];
      }
      if (block.type !== 'tool_use') return [withoutNulls(block)];
      const { name, input } = parseBody(ToolUse, block);
      const { call, replay } = readCall(name, input);
      calls.push(call);
      return [withoutNulls({ ...block, name, input: replay })];
    });
    return { text, calls, paused: finishReason === 'pause_turn', raw, finishReason, id, model };
  },

  rebuild: ({ text, calls }) => [
    ...(text ? [{ type: 'text', text }] : []),
    ...calls.map(({ name, args }) => ({ type: 'tool_use', id: '', name, input: args })),
  ],
};

function render(message: Message, ids: CallIds): Anthropic.MessageParam[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: message.parts?.map(renderPart) ?? message.text }];
    case 'assistant': {
      const content = (message.response.raw as unknown as Anthropic.ContentBlockParam[]).map((block) =>
        block.type === 'tool_use'
          ? {
              ...block,
              id: ids.assign(/^[\w-]+$/.test(block.id) ? block.id : ''),
              name: replayName(block.name),
            }
          : block,
      );
      return content.length > 0 ? [{ role: 'assistant', content }] : [];
    }
    case 'tool':
      return [{ role: 'user', content: ids.answer(message.results).map(renderResult) }];
  }
}

function renderPart(
  part: Part,
): Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.DocumentBlockParam {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { mediaType, data } = part;
  if (IMAGE_TYPE.test(mediaType)) {
    const media_type = mediaType as Anthropic.Base64ImageSource['media_type'];
    return { type: 'image', source: { type: 'base64', media_type, data } };
  }
  return mediaType === 'application/pdf'
    ? { type: 'document', source: { type: 'base64', media_type: mediaType, data } }
    : { type: 'document', source: { type: 'text', media_type: 'text/plain', data: decodeText(part) } };
}

function renderResult({
  id,
  content,
  files,
  isError,
}: ToolResult & { id: string }): Anthropic.ToolResultBlockParam {
  const block = { type: 'tool_result', tool_use_id: id } as const;
  if (files) {
    // The API takes only text in a result with `is_error`. The text of such a result says that it failed.
    const parts: Part[] = [{ type: 'text', text: content }, ...files.flatMap(labelled)];
    return { ...block, content: parts.map(renderPart) };
  }
  const blank = content.trim() === '';
  if (isError) return { ...block, is_error: true, content: blank ? 'The tool failed.' : content };
  return blank ? block : { ...block, content };
}
