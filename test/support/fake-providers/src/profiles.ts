/** Servers that speak Chat Completions in their own way. Each quirk is from their docs or their users' bug reports. */
import { hash } from 'node:crypto';
import type { JsonObject } from '@pawl/kernel';
import { demand, sign } from './format.ts';
import { STREAMS, type StreamEvent } from './streams.ts';

interface Call extends JsonObject {
  id: string;
  function: { name: string; arguments: string };
}
interface ChatMessage extends JsonObject {
  role: string;
  content: string | null;
  tool_calls?: Call[];
}
interface ChatRequest extends JsonObject {
  messages: ChatMessage[];
  tools?: { function: { parameters: { properties?: Record<string, JsonObject> } } }[];
}

export interface Profile {
  /** Throws where this server refuses a request that OpenAI takes. */
  check(request: ChatRequest): void;
  /** Changes the message that OpenAI would write. */
  bend(message: ChatMessage, reasoning: string | undefined): JsonObject;
  /** Changes the events that OpenAI would stream for the completion. */
  stream(events: StreamEvent[], completion: JsonObject): StreamEvent[];
}

export const PROFILES = {
  /** With a Mistral tokenizer, and gpt-oss's markup left in a call's name. */
  vllm: {
    check({ messages }) {
      messages.forEach(({ role }, position) => {
        const before = messages[position - 1]?.role;
        demand(role !== 'user' || before !== 'tool', "Unexpected role 'user' after role 'tool'");
      });
    },
    bend: ({ content, tool_calls = [], ...message }, reasoning) => ({
      ...message,
      content: content ?? '\n\n',
      reasoning: reasoning ?? null,
      tool_calls: tool_calls.map((call) => ({
        ...call,
        id: `chatcmpl-tool-${hash('md5', call.id)}`,
        function: { ...call.function, name: `${call.function.name}<|channel|>commentary` },
      })),
    }),
    stream: (events) => events.filter((event) => !choiceOf(event)?.finish_reason),
  },

  /** An older release, with a model whose reasoning it does not parse. */
  ollama: {
    check({ tools = [] }) {
      const properties = tools.flatMap((tool) => Object.values(tool.function.parameters.properties ?? {}));
      demand(
        !properties.some(({ type }) => Array.isArray(type)),
        'json: cannot unmarshal array into Go struct field .tools.function.parameters.properties.type of type string',
      );
    },
    bend: (message, reasoning) => ({
      ...message,
      content:
        (reasoning === undefined ? '' : `<think>\n${reasoning}\n</think>\n\n`) + (message.content ?? ''),
    }),
    stream(_, completion) {
      const { content, tool_calls = [] } = choiceOf(completion)?.message as ChatMessage;
      const chunk = (delta: JsonObject, finish_reason: string | null = null): JsonObject => ({
        choices: [{ index: 0, delta: { role: 'assistant', content: '', ...delta }, finish_reason }],
      });
      return [
        ...(content?.match(/.{1,3}/gsu) ?? []).map((piece) => chunk({ content: piece })),
        ...tool_calls.map((call) => chunk({ tool_calls: [{ ...call, index: 0 }] })),
        chunk({}, 'stop'),
        { choices: [], usage: completion.usage },
        '[DONE]',
      ];
    },
  },

  /** With a model that has no structured output, and that refuses the reasoning that it wrote. */
  groq: {
    check({ messages, response_format }) {
      demand(!response_format, 'This model does not support response format `json_schema`.');
      for (const field of REASONING_FIELDS) {
        const problem = `for 'role:assistant' the following must be satisfied: property '${field}' is unsupported`;
        demand(!messages.some((message) => field in message), problem);
      }
    },
    bend: ({ content, tool_calls, ...message }, reasoning) => ({
      ...message,
      content: content ?? undefined,
      reasoning,
      tool_calls: tool_calls?.map((call) => withEmptyArgumentsAs('null', call)),
    }),
    stream: (events, { usage }) =>
      events
        .filter((event) => typeof event !== 'object' || !('usage' in event))
        .map((event) =>
          choiceOf(event)?.finish_reason ? { ...(event as JsonObject), x_groq: { usage } } : event,
        ),
  },

  /** In front of a model that signs its reasoning. */
  openrouter: {
    check({ messages }) {
      for (const { reasoning, reasoning_details } of messages.filter((message) => message.reasoning))
        demand(
          sign(reasoning_details) === sign(detailsOf(reasoning as string)),
          'Invalid signature in thinking',
        );
    },
    bend: ({ content, tool_calls, ...message }, reasoning) => ({
      ...message,
      content: content ?? '',
      reasoning: reasoning ?? null,
      reasoning_details: reasoning === undefined ? [] : detailsOf(reasoning),
      tool_calls: tool_calls?.map((call) => withEmptyArgumentsAs('', call)),
    }),
    stream: (events) => [
      ': OPENROUTER PROCESSING',
      ...events.flatMap((event): StreamEvent[] => {
        if (typeof event !== 'object') return [event];
        const delta = choiceOf(event)?.delta as JsonObject | undefined;
        if (!delta)
          return [{ ...event, choices: [{ index: 0, delta: { content: '' }, finish_reason: null }] }];
        const [{ signature, ...detail } = {}] = (delta.reasoning_details ?? []) as JsonObject[];
        if (!signature) return [event];
        return [
          { ...delta, reasoning_details: [detail] },
          { reasoning: null, reasoning_details: [{ ...detail, text: '', signature }] },
        ].map((piece) => ({ ...event, choices: [{ index: 0, delta: piece, finish_reason: null }] }));
      }),
    ],
  },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof PROFILES;

const REASONING_FIELDS = ['reasoning', 'reasoning_content', 'reasoning_details'];

/** Applies the server's own rules. Gives the request without its reasoning, for OpenAI's rules. */
export function checkAsProfile(profile: Profile, body: JsonObject): JsonObject {
  const request = body as ChatRequest;
  profile.check(request);
  const messages = request.messages.map((message) =>
    Object.fromEntries(Object.entries(message).filter(([field]) => !REASONING_FIELDS.includes(field))),
  );
  return { ...body, messages };
}

/** Turns OpenAI's completion, which was written without the reasoning, into the server's. */
export function writeAsProfile(
  profile: Profile,
  completion: JsonObject,
  reasoning: string | undefined,
): { body: JsonObject; events: StreamEvent[] } {
  const choice = choiceOf(completion);
  const message = profile.bend(choice?.message as ChatMessage, reasoning);
  const body = { ...completion, choices: [{ ...choice, message }] };
  return { body, events: profile.stream(STREAMS.chat(body), body) };
}

function choiceOf(event: StreamEvent): JsonObject | undefined {
  return typeof event === 'object' ? (event.choices as JsonObject[])[0] : undefined;
}

function withEmptyArgumentsAs(text: string, call: Call): Call {
  return call.function.arguments === '{}'
    ? { ...call, function: { ...call.function, arguments: text } }
    : call;
}

function detailsOf(text: string): JsonObject[] {
  return [{ type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0, text, signature: sign(text) }];
}
