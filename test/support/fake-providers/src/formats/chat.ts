import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { seenContent } from '../file-rules.ts';
import { addResult, demand, jsonObject, parse, sign, type Format } from '../format.ts';
import type { SeenMessage, SeenTurn } from '../script.ts';
import { isModern, PLACEHOLDERS } from './gemini.ts';
import {
  CALL_NAME,
  checked,
  FUNCTION,
  IMAGE_URL,
  JSON_SCHEMA,
  openai,
  parseArguments,
  PDF,
} from './openai.ts';

const Assistant = z.strictObject({
  role: z.literal('assistant'),
  content: z.string().nullish(),
  reasoning_content: z.string().optional(),
  reasoning: z.string().optional(),
  reasoning_details: z.array(jsonObject).optional(),
  tool_calls: z
    .array(
      z.strictObject({
        id: z.string().min(1),
        type: z.literal('function'),
        function: z.strictObject({ name: CALL_NAME, arguments: z.string() }),
        extra_content: jsonObject.optional(),
      }),
    )
    .min(1)
    .optional(),
});
const Part = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('text'), text: z.string() }),
    z.strictObject({ type: z.literal('image_url'), image_url: z.strictObject({ url: IMAGE_URL }) }),
    z.strictObject({ type: z.literal('file'), file: z.strictObject(PDF) }),
  ])
  .transform((part) => {
    if (part.type === 'text') return part.text;
    return part.type === 'file' ? part.file.file_data : part.image_url.url;
  });
const Request = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  service_tier: z.string().optional(),
  reasoning_effort: z.string().optional(),
  model: z.string(),
  stream: z.boolean().optional(),
  stream_options: z.strictObject({ include_usage: z.literal(true) }).optional(),
  max_tokens: z.int().positive().optional(),
  max_completion_tokens: z.int().positive().optional(),
  tools: z
    .array(
      z.strictObject({
        type: z.literal('function'),
        function: z.strictObject({ ...FUNCTION, strict: z.literal(false).optional() }),
      }),
    )
    .min(1)
    .optional(),
  response_format: z
    .strictObject({ type: z.literal('json_schema'), json_schema: z.strictObject(JSON_SCHEMA) })
    .optional(),
  messages: z
    .array(
      z.discriminatedUnion('role', [
        z.strictObject({ role: z.literal('system'), content: z.string() }),
        z.strictObject({ role: z.literal('user'), content: z.union([z.string(), z.array(Part).min(1)]) }),
        z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
        Assistant,
      ]),
    )
    .min(1),
});

/** Models that always reason, and want some `reasoning_content` in every past turn. They do not verify it. */
const NEEDS_REASONING = /^(deepseek-v4|kimi-k2\.5)/;

/** Chat Completions, with the reasoning fields of every kind of compatible server at once. */
export const chat: Format = {
  ...openai,
  name: 'chat',
  path: /^\/v1\/chat\/completions$/,
  stops: { text: 'stop', calls: 'tool_calls', truncated: 'length', refused: 'content_filter' },

  read({ body }) {
    const request = parse(Request, body);
    let system = '';
    const messages: SeenMessage[] = [];
    for (const message of request.messages) {
      if (message.role === 'assistant') messages.push(readTurn(message, request.model));
      else if (message.role === 'tool') {
        addResult(messages, { id: message.tool_call_id, content: message.content, isError: false });
      } else if (message.role === 'user') messages.push({ role: 'user', ...seenContent(message.content) });
      else system += message.content;
    }
    return checked({
      model: request.model,
      system,
      tools: (request.tools ?? []).map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        schema: parameters,
      })),
      messages,
      maxTokens: request.max_completion_tokens ?? request.max_tokens,
      outputSchema: request.response_format?.json_schema.schema,
    });
  },

  write({ serial, text, calls, usage, stop, ...turn }, { model }) {
    const reasoning = turn.reasoning ?? (isModern(model) || NEEDS_REASONING.test(model) ? 'Hm.' : undefined);
    const tool_calls = calls.map(({ id, name, argsText }) => ({
      id,
      type: 'function',
      function: { name, arguments: argsText },
      ...(reasoning !== undefined && { extra_content: callSignature(sign(reasoning)) }),
    }));
    const message = {
      role: 'assistant',
      content: text || null,
      refusal: null,
      annotations: [],
      ...(reasoning !== undefined && reasoningFields(reasoning)),
      ...(calls.length > 0 && { tool_calls }),
    };
    return {
      id: `chatcmpl-${serial}`,
      object: 'chat.completion',
      model,
      choices: [{ index: 0, message, finish_reason: stop }],
      usage: usage && { prompt_tokens: usage.inputTokens, completion_tokens: usage.outputTokens },
    };
  },
};

function readTurn(
  { role, content, tool_calls = [], ...fields }: z.infer<typeof Assistant>,
  model: string,
): SeenTurn {
  demand(typeof content === 'string' || tool_calls.length > 0, 'An assistant message needs content or calls');
  // Gateways to Claude pass its rule on.
  demand(!content || content.trim(), 'Text must not be blank');
  const { reasoning_content: reasoning = '', ...verified } = fields;
  const signatures = tool_calls.map((call) => call.extra_content);
  demand(reasoning || !NEEDS_REASONING.test(model), 'The reasoning_content must be passed back');
  demand(
    !isModern(model) || tool_calls.length === 0 || signatures[0],
    'A call is missing its thought_signature',
  );

  const reasoned = Object.keys(NEEDS_REASONING.test(model) ? verified : fields).length > 0;
  const allowed = reasoned
    ? [callSignature(sign(reasoning))]
    : [undefined, ...(isModern(model) ? PLACEHOLDERS.map(callSignature) : [])];
  demand(
    !reasoned || sign(fields) === sign(reasoningFields(reasoning)),
    'Invalid signature: the reasoning was changed',
  );
  demand(
    signatures.every((signature) => allowed.some((one) => sign(one) === sign(signature))),
    reasoned
      ? "Invalid signature: a call's extra_content was changed"
      : 'A call is signed, but its reasoning is missing',
  );
  const calls = tool_calls.map(({ id, function: call }) => ({
    id,
    name: call.name,
    args: parseArguments(call.arguments),
  }));
  return { role, text: content ?? '', calls, reasoned };
}

function reasoningFields(reasoning: string): JsonObject {
  const reasoning_details = [{ type: 'reasoning.encrypted', data: sign(reasoning) }];
  return { reasoning_content: reasoning, reasoning, reasoning_details };
}

function callSignature(thought_signature: string): JsonObject {
  return { google: { thought_signature } };
}
