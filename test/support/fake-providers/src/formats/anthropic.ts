import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { checkedFile, IMAGE_TYPES, seenContent } from '../file-rules.ts';
import { bearerKey, demand, jsonObject, parse, sign, type Format } from '../format.ts';
import { checkOutputSchema, checkTools } from '../schema-rules.ts';
import type { SeenFile, SeenMessage } from '../script.ts';
import { checkUniqueIds } from '../transcript-rules.ts';

const prose = z.string().regex(/\S/, 'Text must not be blank');
const id = z.string().regex(/^[\w-]+$/);
/** Bedrock's rule. Anthropic's own server takes any 1 to 200 characters. */
const name = z.string().regex(/^[\w-]{1,64}$/);
const cache_control = z
  .strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() })
  .optional();

const MOST_IMAGE_CHARS = 5 * 1024 * 1024;
const base64 = { type: z.literal('base64'), data: z.string() };

const Content = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: prose, cache_control }),
  z.strictObject({
    type: z.literal('image'),
    source: z.strictObject({ ...base64, media_type: z.enum(IMAGE_TYPES) }),
  }),
  z.strictObject({
    type: z.literal('document'),
    source: z.discriminatedUnion('type', [
      z.strictObject({ ...base64, media_type: z.literal('application/pdf') }),
      z.strictObject({ type: z.literal('text'), media_type: z.literal('text/plain'), data: prose }),
    ]),
  }),
]);
const Block = z.discriminatedUnion('type', [
  ...Content.options,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.strictObject({ type: z.literal('tool_use'), id, name, input: jsonObject, cache_control }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: id,
    content: z.union([prose, z.array(Content).min(1)]).optional(),
    is_error: z.boolean().optional(),
    cache_control,
  }),
]);
const Message = z.strictObject({
  role: z.enum(['user', 'assistant']),
  content: z.preprocess(
    (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
    z.array(Block).min(1),
  ),
});
const Request = z.strictObject({
  model: z.string(),
  stream: z.boolean().optional(),
  max_tokens: z.int().positive(),
  cache_control,
  temperature: z.number().min(0).max(1).optional(),
  service_tier: z.enum(['auto', 'standard_only']).optional(),
  thinking: z
    .union([
      z.strictObject({ type: z.enum(['adaptive', 'disabled']) }),
      z.strictObject({ type: z.literal('enabled'), budget_tokens: z.int().min(1024) }),
    ])
    .optional(),
  system: z
    .union([
      prose,
      z
        .array(z.strictObject({ type: z.literal('text'), text: prose, cache_control }))
        .transform((blocks) => blocks.map(({ text }) => text).join('')),
    ])
    .optional(),
  tools: z
    .array(
      z.strictObject({
        name: z.string(),
        description: z.string().default(''),
        input_schema: jsonObject,
        cache_control,
      }),
    )
    .default([]),
  output_config: z
    .strictObject({
      format: z.strictObject({ type: z.literal('json_schema'), schema: jsonObject }).optional(),
      effort: z.enum(['low', 'medium', 'high']).optional(),
    })
    .optional(),
  messages: z.array(Message).min(1),
});

const TOOL_RULES = {
  name: /^[\w-]{1,128}$/,
  propertyKey: /^[\w.-]{1,64}$/,
  notAtRoot: ['oneOf', 'anyOf', 'allOf'],
};
const OUTPUT_RULES = {
  unsupported: ['minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength', 'maxItems'],
  closedObjects: true,
} as const;

export const anthropic: Format = {
  name: 'anthropic',
  path: /^\/v1\/messages$/,
  keyOf: bearerKey,
  denial: [401, 'Invalid API key'],
  stops: {
    text: 'end_turn',
    calls: 'tool_use',
    truncated: 'max_tokens',
    refused: 'refusal',
    paused: 'pause_turn',
  },

  read({ headers, body }) {
    demand(headers['anthropic-version'], 'The anthropic-version header is required');
    const request = parse(Request, body);
    const tools = request.tools.map(({ name, description, input_schema }) => ({
      name,
      description,
      schema: input_schema,
    }));
    const outputSchema = request.output_config?.format?.schema;
    const messages = request.messages.flatMap(readMessage);
    checkTools(tools, TOOL_RULES);
    checkOutputSchema(outputSchema, OUTPUT_RULES);
    checkUniqueIds(messages);
    checkThinking(request);
    const { model, system = '', max_tokens: maxTokens } = request;
    return { model, system, tools, messages, maxTokens, outputSchema };
  },

  write({ serial, text, calls, reasoning, usage, stop }, { model, body }) {
    const content: JsonObject[] = [
      ...(reasoning === undefined ? [] : thinkingBlocks(prefixes(parse(Request, body)).at(-1), reasoning)),
      ...(text ? [{ type: 'text', text, citations: null }] : []),
      ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
    ];
    return {
      id: `msg_${serial}`,
      type: 'message',
      role: 'assistant',
      model,
      content,
      stop_reason: stop,
      stop_details: null,
      usage: usage && {
        input_tokens: usage.inputTokens - (usage.cacheReadTokens ?? 0) - (usage.cacheWriteTokens ?? 0),
        output_tokens: usage.outputTokens,
        ...(usage.cacheReadTokens !== undefined && { cache_read_input_tokens: usage.cacheReadTokens }),
        ...(usage.cacheWriteTokens !== undefined && { cache_creation_input_tokens: usage.cacheWriteTokens }),
      },
    };
  },

  error: (status, message) => ({
    type: 'error',
    error: { type: status < 500 ? 'invalid_request_error' : 'api_error', message },
  }),
};

function readMessage({ role, content }: z.infer<typeof Message>): SeenMessage[] {
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  if (role === 'assistant') {
    const uses = content.filter((block) => block.type === 'tool_use');
    const calls = uses.map(({ id, name, input }) => ({ id, name, args: input }));
    return [{ role, text, calls, reasoned: content.some((block) => block.type.endsWith('thinking')) }];
  }
  const results = content
    .filter((block) => block.type === 'tool_result')
    .map((block, position) => {
      demand(content[position] === block, 'Results must open their message');
      demand(block.content ?? !block.is_error, 'A result with is_error needs content');
      const given = block.content ?? '';
      const { text: said, ...files } = seenContent(
        typeof given === 'string' ? given : given.flatMap(readContent),
      );
      demand(!block.is_error || !files.files, 'A result with is_error may hold only text');
      return { id: block.tool_use_id, content: said, ...files, isError: block.is_error ?? false };
    });
  const own = seenContent(content.flatMap(readContent));
  return [
    ...(results.length > 0 ? [{ role: 'tool', results } as const] : []),
    ...(own.text || own.files ? [{ role, ...own }] : []),
  ];
}

function readContent(block: z.infer<typeof Block>): (string | SeenFile)[] {
  if (block.type === 'text') return [block.text];
  if (block.type !== 'image' && block.type !== 'document') return [];
  const { type, media_type: mediaType, data } = block.source;
  demand(block.type !== 'image' || data.length <= MOST_IMAGE_CHARS, 'An image exceeds 5 MB');
  return [
    type === 'text'
      ? { mediaType, data: Buffer.from(data).toString('base64') }
      : checkedFile(mediaType, data),
  ];
}

/** A digest of all that comes before each message, and last of the whole request. */
function prefixes({ system, tools, messages }: z.infer<typeof Request>): string[] {
  const digests = [sign(system, tools)];
  for (const message of messages) digests.push(sign(digests.at(-1), message));
  return digests;
}

function thinkingBlocks(prefix: string | undefined, thinking: string): JsonObject[] {
  const signature = sign(prefix, thinking);
  return [
    { type: 'thinking', thinking, signature },
    { type: 'redacted_thinking', data: sign(signature) },
  ];
}

function checkThinking(request: z.infer<typeof Request>): void {
  const digests = prefixes(request);
  request.messages.forEach(({ content }, position) => {
    if (!content.some((block) => block.type.endsWith('thinking'))) return;
    const thinking = content[0]?.type === 'thinking' ? content[0].thinking : '';
    demand(
      sign(content.slice(0, 2)) === sign(thinkingBlocks(digests[position], thinking)),
      'Invalid signature: the thinking, or the prefix before it, was changed',
    );
  });
}
