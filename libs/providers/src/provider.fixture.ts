import { startFakeProvider } from '@pawl/fake-providers';
import { expect, onTestFinished } from 'vitest';
import { createProvider } from './index.ts';

export const KEY = 'sk-test/0123456789+abcdef=';

export const TARGETS = {
  anthropic: { provider: 'anthropic', model: 'claude-sonnet-5' },
  responses: { provider: 'openai', model: 'gpt-5.4', api: 'responses' },
  chat: { provider: 'openai', model: 'gpt-5.4' },
  gemini: { provider: 'gemini', model: 'gemini-3-pro' },
};
export const FORMATS = Object.keys(TARGETS);

export const FETCH = {
  name: 'web__fetch',
  description: 'Fetches a page.',
  schema: { type: 'object', properties: { url: { type: 'string' } }, required: ['url'] },
};
export const CALL = { name: FETCH.name, args: { url: 'https://example.com' } };

export const user = (text) => ({ role: 'user', text });
export const results = (...contents) => ({
  role: 'tool',
  results: contents.map((content) => (typeof content === 'string' ? { content, isError: false } : content)),
});

/** A stream of these events. A string is sent as it is. */
export const events = (...all) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: all
    .map((event) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\r\n\r\n`))
    .join(''),
});

export const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

/** A strict server that gives `replies` in order and repeats the last, and the means to call it. */
export async function serve(format, ...replies) {
  const served = await serveAs(format, undefined, replies);
  // A workaround must not hide a request that Pawl built wrongly.
  onTestFinished(() => {
    expect(served.fake.rejections.filter(({ message }) => MISBUILT.test(message))).toEqual([]);
  });
  return served;
}

const MISBUILT = /signature|reasoning|schema|call_id|tool_calls|unrecognized key/i;

/** As `serve`, for a compatible server's profile, or where a test expects the strict server to refuse a request. */
export async function serveAs(format, profile, replies) {
  const fake = await startFakeProvider({
    profile,
    apiKey: KEY,
    reply(request) {
      const reply = replies[fake.requests.length - 1] ?? replies.at(-1);
      return typeof reply === 'function' ? reply(request) : reply;
    },
  });
  onTestFinished(() => fake.close());
  const env = { PAWL_SECRET_KEY: KEY };
  const target = { ...TARGETS[format], baseURL: fake.baseURL(TARGETS[format].provider), secretRef: 'KEY' };

  /** Every call has a provider of its own, as after a restart. */
  const ask = ({
    signal = new AbortController().signal,
    onText = undefined,
    confirm = undefined,
    ...request
  } = {}) =>
    createProvider(env).generate(
      {
        system: 'Be brief.',
        tools: [FETCH],
        messages: [user('Go.')],
        ...request,
        target: { ...target, ...request.target },
      },
      { signal, onText, confirm },
    );

  /** Takes one turn for each of `inputs`, and stores each response as a journal does. */
  async function converse(inputs, request = {}) {
    const messages = [];
    const responses = [];
    for (const input of inputs) {
      messages.push(...[input].flat());
      const outcome = await ask({ ...request, messages });
      expect(outcome.error).toBeUndefined();
      responses.push(JSON.parse(JSON.stringify(outcome.value)));
      messages.push({ role: 'assistant', response: responses.at(-1) });
    }
    return responses;
  }

  return { fake, env, target, ask, converse };
}
