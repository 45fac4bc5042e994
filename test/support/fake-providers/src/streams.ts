import type { JsonObject } from '@pawl/kernel';
import type { FormatName } from './script.ts';

/** Stands between the two halves of a turn's text. */
export const MIDWAY = Symbol('midway');

/** A string that starts with a colon is a comment. */
export type StreamEvent = JsonObject | '[DONE]' | `:${string}` | typeof MIDWAY;

/** Takes a whole response apart, into the events in which its format streams it. */
export const STREAMS: Record<FormatName, (body: JsonObject) => StreamEvent[]> = {
  anthropic: ({ content, stop_reason, usage, ...message }) => [
    {
      type: 'message_start',
      message: { ...message, content: [], usage: usage && { ...(usage as JsonObject), output_tokens: 1 } },
    },
    { type: 'ping' },
    ...(content as JsonObject[]).flatMap(blockEvents),
    {
      type: 'message_delta',
      delta: { stop_reason },
      usage: usage && { ...(usage as JsonObject), input_tokens: null },
    },
    { type: 'message_stop' },
  ],

  responses: (response) => [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
    ...(response.output as { content?: { text: string }[] }[])
      .flatMap(({ content = [] }) => content)
      .flatMap(({ text }) => textEvents(text, (delta) => ({ type: 'response.output_text.delta', delta }))),
    {
      type: `response.${['incomplete', 'failed'].find((status) => status === response.status) ?? 'completed'}`,
      response,
    },
  ],

  chat({ choices, usage, ...completion }) {
    const [{ message, finish_reason }] = choices as [{ message: JsonObject; finish_reason: string }];
    const { content, tool_calls = [], ...opening } = message;
    const chunk = (delta: JsonObject, stop: string | null = null): JsonObject => ({
      ...completion,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason: stop }],
    });
    return [
      chunk(opening),
      ...(typeof content === 'string' ? textEvents(content, (piece) => chunk({ content: piece })) : []),
      ...(tool_calls as { function: { name: string; arguments: string } }[]).flatMap((call, index) => [
        chunk({ tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: '' } }] }),
        ...halves(call.function.arguments).map((piece) =>
          chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
        ),
      ]),
      chunk({}, finish_reason),
      { ...completion, choices: [], usage },
      '[DONE]',
    ];
  },

  gemini({ candidates, usageMetadata, ...response }) {
    const [{ content, ...ending }] = candidates as [{ content?: { parts: JsonObject[] } }];
    const chunk = (part: JsonObject): JsonObject => ({
      ...response,
      candidates: [{ content: { role: 'model', parts: [part] } }],
    });
    return [
      ...(content?.parts ?? []).flatMap((part) =>
        typeof part.text === 'string' && !part.thought && !part.thoughtSignature
          ? textEvents(part.text, (text) => chunk({ text }))
          : [chunk(part)],
      ),
      { ...response, candidates: [ending], usageMetadata },
    ];
  },
};

function blockEvents(block: JsonObject, index: number): StreamEvent[] {
  const delta = (fields: JsonObject): JsonObject => ({ type: 'content_block_delta', index, delta: fields });
  const framed = (blank: JsonObject, deltas: StreamEvent[]): StreamEvent[] => [
    { type: 'content_block_start', index, content_block: { ...block, ...blank } },
    ...deltas,
    { type: 'content_block_stop', index },
  ];
  switch (block.type) {
    case 'text':
      return framed(
        { text: '' },
        textEvents(block.text as string, (text) => delta({ type: 'text_delta', text })),
      );
    case 'thinking':
      return framed({ thinking: '', signature: '' }, [
        ...halves(block.thinking as string).map((thinking) => delta({ type: 'thinking_delta', thinking })),
        delta({ type: 'signature_delta', signature: block.signature }),
      ]);
    case 'tool_use':
      return framed(
        { input: {} },
        halves(JSON.stringify(block.input)).map((partial_json) =>
          delta({ type: 'input_json_delta', partial_json }),
        ),
      );
    default:
      return framed({}, []);
  }
}

function textEvents(text: string, eventOf: (piece: string) => JsonObject): StreamEvent[] {
  const [first, second] = halves(text);
  return [eventOf(first), MIDWAY, eventOf(second)];
}

function halves(text: string): [string, string] {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)];
}
