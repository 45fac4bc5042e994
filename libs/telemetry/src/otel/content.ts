import type { Attributes } from '@opentelemetry/api';
import {
  cut,
  jsonWithMarkers,
  type Json,
  type Message,
  type ModelResponse,
  type Outcome,
} from '@pawl/kernel';
import type { Attempt } from '../tracer.ts';

/** A collector refuses a whole batch that is too large, and each turn's span repeats the transcript. */
const MOST_CHARACTERS = 4096;
const MOST_MESSAGES = 16;

/** What was said in a call, in the JSON of the GenAI conventions. Only for those who opt in. */
export function contentOf(attempt: Attempt, outcome: Outcome<unknown>): Attributes {
  const { call } = attempt;
  if (call.kind === 'watch') return {};
  if (call.kind === 'tool') {
    return {
      'gen_ai.tool.call.arguments': short(jsonWithMarkers(call.args)),
      'gen_ai.tool.call.result': outcome.ok ? short(jsonWithMarkers(outcome.value ?? null)) : undefined,
    };
  }
  const { system, messages } = attempt.request();
  const response = outcome.ok ? (outcome.value as ModelResponse) : undefined;
  return {
    'gen_ai.system_instructions': system === '' ? undefined : JSON.stringify([textPart(system)]),
    'gen_ai.input.messages': JSON.stringify(messages.slice(-MOST_MESSAGES).map(chatMessage)),
    'gen_ai.output.messages':
      response &&
      JSON.stringify([
        { ...chatMessage({ role: 'assistant', response }), finish_reason: response.finishReason },
      ]),
  };
}

function chatMessage(message: Message): { role: string; parts: Json[] } {
  return { role: message.role, parts: partsOf(message) };
}

function partsOf(message: Message): Json[] {
  switch (message.role) {
    case 'user':
      return [textPart(message.text)];
    case 'tool':
      return message.results.map(({ content }) => ({ type: 'tool_call_response', response: short(content) }));
    case 'assistant': {
      const { text, calls } = message.response;
      return [
        ...(text === '' ? [] : [textPart(text)]),
        ...calls.map((call) => ({
          type: 'tool_call',
          name: call.name,
          arguments: 'args' in call ? shortJson(call.args) : null,
        })),
      ];
    }
  }
}

function textPart(text: string): Json {
  return { type: 'text', content: short(text) };
}

function short(text: string): string {
  return cut(text, MOST_CHARACTERS);
}

/** A value that is too long becomes the beginning of its text. */
function shortJson(value: Json): Json {
  const text = JSON.stringify(value);
  return text.length > MOST_CHARACTERS ? short(text) : value;
}
