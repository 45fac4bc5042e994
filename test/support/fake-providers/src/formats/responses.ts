import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { seenContent } from '../file-rules.ts';
import { addResult, demand, jsonObject, parse, sign, type Format, type Turn } from '../format.ts';
import type { SeenMessage, SeenTurn } from '../script.ts';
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

const ECHOED = { id: z.string().optional(), status: z.literal('completed').optional() };

const Part = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('input_text'), text: z.string() }),
    z.strictObject({
      type: z.literal('input_image'),
      detail: z.enum(['auto', 'low', 'high']),
      image_url: IMAGE_URL,
    }),
    z.strictObject({ type: z.literal('input_file'), ...PDF }),
  ])
  .transform((part) => {
    if (part.type === 'input_text') return part.text;
    return part.type === 'input_file' ? part.file_data : part.image_url;
  });
const Content = z.union([z.string(), z.array(Part).min(1)]).transform(seenContent);

const Item = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.undefined().optional(),
    role: z.enum(['user', 'assistant']),
    content: Content,
  }),
  z.strictObject({
    ...ECHOED,
    type: z.literal('message'),
    role: z.literal('assistant'),
    phase: z.enum(['commentary', 'final_answer']),
    content: z.array(z.looseObject({ type: z.literal('output_text'), text: z.string() })),
  }),
  z.strictObject({
    type: z.literal('reasoning'),
    id: z.string(),
    summary: z.array(jsonObject),
    encrypted_content: z.string(),
  }),
  z.strictObject({
    ...ECHOED,
    type: z.literal('function_call'),
    call_id: z.string().min(1).max(64),
    name: CALL_NAME,
    arguments: z.string(),
  }),
  z.strictObject({ type: z.literal('function_call_output'), call_id: z.string(), output: Content }),
]);
type Item = z.infer<typeof Item>;

/** The real API takes a request without `store` or `strict`, but keeps the transcript or alters the tools. */
const Request = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  service_tier: z.string().optional(),
  reasoning: z.strictObject({ effort: z.string() }).optional(),
  model: z.string(),
  store: z.literal(false),
  stream: z.boolean().optional(),
  max_output_tokens: z.int().min(16).optional(),
  instructions: z.string().default(''),
  tools: z
    .array(z.strictObject({ type: z.literal('function'), ...FUNCTION, strict: z.literal(false) }))
    .min(1)
    .optional(),
  text: z
    .strictObject({ format: z.strictObject({ type: z.literal('json_schema'), ...JSON_SCHEMA }) })
    .optional(),
  input: z.array(Item).min(1),
});

/** Ends the id of an item that may come back only behind its reasoning item. */
const AFTER_REASONING = '_reasoned';

const INCOMPLETE = ['max_output_tokens', 'max_messages', 'reasoning_deadline_exceeded', 'content_filter'];
const FAILED = ['server_error', 'rate_limit_exceeded', 'invalid_prompt'];

/** The Responses API. A raw stop is a status, a reason for `incomplete`, or a code for `failed`. */
export const responses: Format = {
  ...openai,
  name: 'responses',
  path: /^\/v1\/responses$/,
  stops: { text: 'completed', calls: 'completed', truncated: 'max_output_tokens', refused: 'content_filter' },

  read({ body }) {
    const request = parse(Request, body);
    return checked({
      model: request.model,
      system: request.instructions,
      tools: (request.tools ?? []).map(({ name, description, parameters: schema }) => ({
        name,
        description,
        schema,
      })),
      messages: readItems(request.input),
      maxTokens: request.max_output_tokens,
      outputSchema: request.text?.format.schema,
    });
  },

  write(turn, { model }) {
    const { serial, usage, stop } = turn;
    return {
      id: `resp_${serial}`,
      object: 'response',
      model,
      status: stop,
      error: null,
      incomplete_details: null,
      ...(INCOMPLETE.includes(stop) && { status: 'incomplete', incomplete_details: { reason: stop } }),
      ...(FAILED.includes(stop) && { status: 'failed', error: { code: stop, message: 'Scripted failure' } }),
      output: writeItems(turn),
      usage: usage && { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
    };
  },
};

function readItems(items: Item[]): SeenMessage[] {
  const messages: SeenMessage[] = [];
  const extendTurn = (change: (turn: SeenTurn) => Partial<SeenTurn>): void => {
    const last = messages.at(-1);
    const turn: SeenTurn =
      last?.role === 'assistant' ? last : { role: 'assistant', text: '', calls: [], reasoned: false };
    if (turn === last) messages.pop();
    messages.push({ ...turn, ...change(turn) });
  };

  items.forEach((item, position) => {
    const needsReasoning = 'id' in item && item.id?.endsWith(AFTER_REASONING);
    demand(!needsReasoning || items[position - 1]?.type === 'reasoning', "An item's reasoning is missing");
    switch (item.type) {
      case undefined:
        if (item.role === 'user') messages.push({ role: 'user', ...item.content });
        else extendTurn(({ text }) => ({ text: text + item.content.text }));
        break;
      case 'function_call_output': {
        const { text: content, ...files } = item.output;
        addResult(messages, { id: item.call_id, content, ...files, isError: false });
        break;
      }
      case 'message':
        extendTurn(({ text }) => ({ text: text + item.content.map((part) => part.text).join('') }));
        break;
      case 'function_call': {
        const call = { id: item.call_id, name: item.name, args: parseArguments(item.arguments) };
        extendTurn(({ calls }) => ({ calls: [...calls, call] }));
        break;
      }
      case 'reasoning': {
        const next = items[position + 1];
        demand(next && 'id' in next, 'A reasoning item came without its following item');
        demand(
          item.encrypted_content === sign(item.summary, next.id),
          'Invalid signature: the encrypted content could not be verified',
        );
        extendTurn(() => ({ reasoned: true }));
      }
    }
  });
  return messages;
}

function writeItems({ serial, text, calls, reasoning }: Turn): JsonObject[] {
  const items: JsonObject[] = calls.map(({ id, name, argsText }, position) => ({
    type: 'function_call',
    id: `fc_${serial}_${position}`,
    status: 'completed',
    call_id: id,
    name,
    arguments: argsText,
  }));
  if (text) {
    items.unshift({
      type: 'message',
      id: `msg_${serial}`,
      status: 'completed',
      role: 'assistant',
      phase: calls.length > 0 ? 'commentary' : 'final_answer',
      content: [{ type: 'output_text', text, annotations: [] }],
    });
  }
  if (reasoning === undefined) return items;
  if (items[0]) items[0].id = `${items[0].id as string}${AFTER_REASONING}`;
  const summary = [{ type: 'summary_text', text: reasoning }];
  const encrypted_content = sign(summary, items[0]?.id);
  return [{ type: 'reasoning', id: `rs_${serial}`, status: null, summary, encrypted_content }, ...items];
}
