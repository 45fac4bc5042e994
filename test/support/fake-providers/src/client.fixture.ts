import { onTestFinished } from 'vitest';
import { startFakeProvider } from './index.ts';

const KEY = 'the-key';
const bearer = { authorization: `Bearer ${KEY}` };
const schema = () => ({ type: 'object', properties: { url: { type: 'string' } } });
const name = 'web__fetch';

/**
 * For each format, a client written by hand: its first request, how it adds a response and the result of the
 * call in it, and where its parts are. Such a second request is valid, and each test spoils one thing in it.
 */
export const CLIENTS = {
  anthropic: {
    path: '/v1/messages',
    headers: { ...bearer, 'anthropic-version': '2026-10-21' },
    first: () => ({
      model: 'claude',
      max_tokens: 100,
      system: 'Be brief.',
      tools: [{ name, input_schema: schema() }],
      messages: [{ role: 'user', content: 'Go.' }],
    }),
    extend: (body, { content }) =>
      body.messages.push(
        { role: 'assistant', content },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: content.at(-1).id, content: 'A' }] },
      ),
    transcript: (body) => body.messages,
    tool: (body) => body.tools[0],
    schema: (body) => body.tools[0].input_schema,
    output: (schema) => ({ output_config: { format: { type: 'json_schema', schema } } }),
  },
  responses: {
    path: '/v1/responses',
    headers: bearer,
    first: () => ({
      model: 'gpt',
      store: false,
      instructions: 'Be brief.',
      tools: [{ type: 'function', name, parameters: schema(), strict: false }],
      input: [{ role: 'user', content: 'Go.' }],
    }),
    extend: (body, { output: [reasoning, call] }) =>
      body.input.push({ ...reasoning, status: undefined }, call, {
        type: 'function_call_output',
        call_id: call.call_id,
        output: 'A',
      }),
    transcript: (body) => body.input,
    tool: (body) => body.tools[0],
    schema: (body) => body.tools[0].parameters,
    output: (schema) => ({ text: { format: { type: 'json_schema', name: 'answer', strict: true, schema } } }),
  },
  chat: {
    path: '/v1/chat/completions',
    headers: bearer,
    first: () => ({
      model: 'gpt',
      tools: [{ type: 'function', function: { name, parameters: schema() } }],
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: 'Go.' },
      ],
    }),
    extend(body, { choices }) {
      const message = { ...choices[0].message, refusal: undefined, annotations: undefined };
      body.messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'A' });
    },
    transcript: (body) => body.messages,
    tool: (body) => body.tools[0].function,
    schema: (body) => body.tools[0].function.parameters,
    output: (schema) => ({
      response_format: { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } },
    }),
  },
  gemini: {
    path: '/v1beta/models/gemini-3-pro:generateContent',
    headers: { 'x-goog-api-key': KEY },
    first: () => ({
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      tools: [{ functionDeclarations: [{ name, parametersJsonSchema: schema() }] }],
      contents: [{ role: 'user', parts: [{ text: 'Go.' }] }],
    }),
    extend(body, { candidates: [{ content }] }) {
      const functionResponse = { id: content.parts.at(-1).functionCall.id, name, response: { output: 'A' } };
      body.contents.push(content, { role: 'user', parts: [{ functionResponse }] });
    },
    transcript: (body) => body.contents,
    tool: (body) => body.tools[0].functionDeclarations[0],
    schema: (body) => body.tools[0].functionDeclarations[0].parametersJsonSchema,
    output: (schema) => ({
      generationConfig: { responseMimeType: 'application/json', responseJsonSchema: schema },
    }),
  },
};

export const CALL = { id: 'call_0', name, args: { url: 'https://example.com' } };

/** Starts a fake, and gives a function that posts to it in `format`. */
export async function connect(format, reply = () => ({ reasoning: 'Look it up.', calls: [CALL] })) {
  const fake = await startFakeProvider({ apiKey: KEY, reply });
  onTestFinished(() => fake.close());
  const client = CLIENTS[format];
  const post = (body, { path = client.path, ...init } = {}) =>
    fetch(new URL(path, fake.baseURL('openai')), {
      method: 'POST',
      headers: client.headers,
      body: JSON.stringify(body),
      ...init,
    });

  /** Takes one more turn, and gives the valid request that follows it. */
  async function advance(body = client.first()) {
    client.extend(body, await (await post(body)).json());
    return body;
  }

  return { fake, client, post, advance };
}
