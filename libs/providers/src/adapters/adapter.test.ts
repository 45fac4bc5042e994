import { describe, expect, test } from 'vitest';
import { CALL, FETCH, nested, results, serve, user } from '../provider.fixture.ts';
import { loadAdapter } from './load.ts';

const { name } = FETCH;

/** A body for each format, around the parts that a test varies. */
const BODIES = {
  anthropic: (content, rest) => ({ stop_reason: 'end_turn', content, ...rest }),
  responses: (output, rest) => ({ object: 'response', status: 'completed', output, ...rest }),
  chat: (message, rest) => ({ choices: [{ finish_reason: 'stop', message }], ...rest }),
  gemini: (parts, rest) => ({ candidates: [{ finishReason: 'STOP', content: { parts } }], ...rest }),
};

/** The outcome of such a body, in which the string `DEEP` stands for 100,000 levels of nesting. */
async function outcomeOf(format, ...parts) {
  const body = JSON.stringify(BODIES[format](...parts)).replace('"DEEP"', nested(100_000));
  const { ask } = await serve(format, { status: 200, body });
  return ask();
}

async function bodySent(format, target) {
  const { fake, ask } = await serve(format, { text: 'Done.' });
  await ask({ target });
  return fake.requests[0].body;
}

const said = (text, phase) => ({ type: 'message', phase, content: [{ type: 'output_text', text }] });
const cache = { cached_tokens: 60, cache_write_tokens: 30 };

test.each([
  [
    'anthropic',
    [{ type: 'text', text: 'Hi.' }],
    {
      input_tokens: 10,
      cache_read_input_tokens: 60,
      cache_creation_input_tokens: 30,
      output_tokens: 20,
      output_tokens_details: { thinking_tokens: 15 },
    },
  ],
  [
    'responses',
    [said('Hi.')],
    {
      input_tokens: 100,
      input_tokens_details: cache,
      output_tokens: 20,
      output_tokens_details: { reasoning_tokens: 15 },
    },
  ],
  [
    'chat',
    { content: 'Hi.' },
    {
      prompt_tokens: 100,
      prompt_tokens_details: cache,
      completion_tokens: 20,
      completion_tokens_details: { reasoning_tokens: 15 },
    },
  ],
  [
    'gemini',
    [{ text: 'Hi.' }],
    {
      promptTokenCount: 90,
      toolUsePromptTokenCount: 10,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 5,
      thoughtsTokenCount: 15,
    },
  ],
])('%s: the totals include cached and reasoning tokens', async (format, content, usage) => {
  const outcome = await outcomeOf(format, content, { usage, usageMetadata: usage });
  const cacheWriteTokens = format === 'gemini' ? undefined : 30;
  expect(outcome.usage).toEqual({
    inputTokens: 100,
    outputTokens: 20,
    cacheReadTokens: 60,
    cacheWriteTokens,
  });
  expect(outcome.value.usage).toEqual({
    ...outcome.usage,
    reasoningTokens: 15,
  });
});

describe.each([
  ['anthropic', (input, extra) => [{ type: 'tool_use', name, input, extra }]],
  ['responses', (args, extra) => [{ type: 'function_call', name, arguments: args, extra }]],
  [
    'chat',
    (args, extra_content) => ({ tool_calls: [{ function: { name, arguments: args }, extra_content }] }),
  ],
  ['gemini', (args, extra) => [{ functionCall: { name, args }, extra }]],
])('%s', (format, call) => {
  test('a call without arguments has empty ones', async () => {
    expect((await outcomeOf(format, call())).value.calls).toEqual([{ name, args: {} }]);
  });

  test('arguments of any depth make a malformed call, and are not stored', async () => {
    const { value } = await outcomeOf(format, call('DEEP'));
    expect(value.calls).toEqual([{ name, malformed: expect.stringContaining('deeper') }]);
    expect(JSON.stringify(value.raw).length).toBeLessThan(100);
  });

  test('such depth anywhere else makes the turn malformed', async () => {
    expect(await outcomeOf(format, call({}, 'DEEP'))).toMatchObject({
      error: { reason: 'malformed' },
      retry: 'bounded',
    });
  });
});

test.each([
  ['anthropic', [[], { stop_reason: 'refusal', stop_details: { category: 'cyber' } }], 'cyber'],
  [
    'responses',
    [[{ type: 'message', content: [{ type: 'refusal', refusal: 'I will not.' }] }]],
    'I will not.',
  ],
  ['chat', [{ content: null, refusal: 'I will not.' }], 'I will not.'],
  ['gemini', [[], { candidates: undefined, promptFeedback: { blockReason: 'BLOCKLIST' } }], 'BLOCKLIST'],
])('%s: a refusal keeps what the provider said of it', async (format, parts, words) => {
  expect(await outcomeOf(format, ...parts)).toEqual({
    ok: false,
    error: { code: 'LLM_ERROR', reason: 'refused', message: expect.stringContaining(words) },
    usage: expect.objectContaining({ estimated: true }),
  });
});

test.each(['anthropic', 'gemini'])('%s: a failed result is marked as one', async (format) => {
  const failed = results({ content: 'No such page.', isError: true });
  const { fake, converse } = await serve(format, { calls: [CALL] });
  await converse([user('Go.'), failed]);
  expect(fake.requests[1].messages[2]).toMatchObject(failed);
});

describe('Anthropic', () => {
  test('is asked to cache the prompt, and gets a cap when the target has none', async () => {
    expect(await bodySent('anthropic')).toMatchObject({
      cache_control: { type: 'ephemeral' },
      max_tokens: 16_384,
    });
  });

  test('is never sent back a blank text block', async () => {
    const { fake, converse } = await serve('anthropic', { text: '\n\n', calls: [CALL] });
    await converse([user('Go.'), results('A')]);
    expect(fake.requests[1].body.messages[1].content).toMatchObject([{ type: 'tool_use' }]);
  });
});

describe('OpenAI', () => {
  test.each([
    [{}, './responses.ts'],
    [{ api: 'chat' }, './chat.ts'],
  ])('without a baseURL, the target %j is served by %s', async (target, file) => {
    expect(await loadAdapter({ provider: 'openai', ...target })).toBe((await import(file)).adapter);
  });

  test.each(['responses', 'chat'])('%s: empty argument text is an empty object', async (format) => {
    const { converse } = await serve(format, { calls: [{ name, rawArgs: '' }] });
    const [turn] = await converse([user('Go.'), results('A')]);
    expect(turn.calls).toEqual([{ name, args: {} }]);
  });

  test('the Responses cap is raised to the least that the API takes', async () => {
    expect(await bodySent('responses', { maxTokens: 1 })).toMatchObject({ max_output_tokens: 16 });
  });

  test('commentary is no part of a final answer, and trailing reasoning is not stored', async () => {
    const output = [said('Let me see.', 'commentary'), said('{}', 'final_answer')];
    const { value } = await outcomeOf('responses', [...output, { type: 'reasoning', id: 'rs_1' }]);
    expect([value.text, value.raw]).toEqual(['{}', output]);
  });

  test.each([
    [undefined, 'max_tokens'],
    ['max_completion_tokens', 'max_completion_tokens'],
  ])('with a baseURL and the field %s, the Chat cap goes in %s', async (maxTokensField, field) => {
    const body = await bodySent('chat', { maxTokens: 50, maxTokensField });
    expect(Object.keys(body).filter((key) => body[key] === 50)).toEqual([field]);
  });

  test("OpenAI's own Chat endpoint gets the cap in max_completion_tokens", async () => {
    const target = { provider: 'openai', model: 'gpt-5.4', api: 'chat', maxTokens: 50 };
    const adapter = await loadAdapter(target);
    const echo = async ({ body }) => body;
    const sent = await adapter.send({ target, system: '', tools: [], messages: [] }, echo);
    expect(sent).toEqual({ model: 'gpt-5.4', max_completion_tokens: 50, messages: [] });
  });

  test('Chat content that comes in parts is joined', async () => {
    const content = [{ type: 'thinking' }, { type: 'text', text: 'One, ' }, { type: 'text', text: 'two.' }];
    expect((await outcomeOf('chat', { content })).value.text).toBe('One, two.');
  });
});

describe('Gemini', () => {
  test('resumes a paused turn by its token, with the contents that it had', async () => {
    const { fake, converse } = await serve('gemini', { text: 'One,', stop: 'paused' }, { text: ' two.' });
    await converse([user('Go.'), [], user('More.')]);
    const [first, second, third] = fake.requests.map(({ body }) => body);
    expect(second).toEqual({ ...first, continuationToken: expect.any(String) });
    expect(third).not.toHaveProperty('continuationToken');
  });

  test('keeps an empty text part only for its signature', async () => {
    const parts = [{ text: 'Hi.' }, { text: '', thoughtSignature: 'c2ln' }];
    expect((await outcomeOf('gemini', [...parts, { text: '' }])).value.raw).toEqual({ parts });
  });
});
