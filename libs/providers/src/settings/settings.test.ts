import { describe, expect, test } from 'vitest';
import { CALL, FETCH, FORMATS, results, serve, user } from '../provider.fixture.ts';
import { withSettings } from './body.ts';

const MARKER = { type: 'ephemeral' };

async function bodySent(format, target, request = {}) {
  const { fake, ask } = await serve(format, { text: 'Done.' });
  expect((await ask({ target, ...request })).error).toBeUndefined();
  return fake.requests[0].body;
}

const gemini = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });
const budget = (budget_tokens) => ({ thinking: { type: 'enabled', budget_tokens } });

test.each([
  ['responses', 'gpt-5.4', 'none', { reasoning: { effort: 'none' } }],
  ['chat', 'gpt-5.4', 'high', { reasoning_effort: 'high' }],
  [
    'anthropic',
    'claude-sonnet-5',
    'low',
    { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
  ],
  ['anthropic', 'claude-opus-4-6', 'high', { thinking: { type: 'adaptive' } }],
  ['anthropic', 'claude-sonnet-5', 'none', { thinking: { type: 'disabled' } }],
  ['anthropic', 'claude-opus-5-5', 'none', { output_config: { effort: 'low' } }],
  ['anthropic', 'claude-haiku-4-5-20251001', 'medium', budget(4096)],
  ['anthropic', 'claude-sonnet-4-20250514', 'high', budget(8192)],
  ['gemini', 'gemini-3.1-pro', 'medium', gemini({ thinkingLevel: 'MEDIUM' })],
  ['gemini', 'gemini-3-pro', 'medium', gemini({ thinkingLevel: 'HIGH' })],
  ['gemini', 'gemini-3-pro', 'none', gemini({ thinkingLevel: 'LOW' })],
  ['gemini', 'gemini-3-flash', 'none', gemini({ thinkingLevel: 'MINIMAL' })],
  ['gemini', 'gemini-2.5-flash', 'none', gemini({ thinkingBudget: 0 })],
  ['gemini', 'gemini-2.5-pro', 'none', gemini({ thinkingBudget: 128 })],
])('%s: %s gets the effort %s in its own terms', async (format, model, reasoningEffort, expected) => {
  expect(await bodySent(format, { model, reasoningEffort })).toMatchObject(expected);
});

test.each(FORMATS)('%s: a temperature of 0 is sent', async (format) => {
  const body = await bodySent(format, { temperature: 0 });
  expect((body.generationConfig ?? body).temperature).toBe(0);
});

test('Claude keeps its output schema beside an effort, and gets no temperature while it thinks', async () => {
  const outputSchema = { type: 'object', properties: { a: { type: 'string' } }, required: ['a'] };
  const body = await bodySent('anthropic', { temperature: 0.2, reasoningEffort: 'low' }, { outputSchema });
  expect(body.output_config).toMatchObject({ effort: 'low', format: { type: 'json_schema' } });
  expect(body).not.toHaveProperty('temperature');
});

test("a budget is given amid Claude's own tool calls, and not amid another model's", async () => {
  const target = { model: 'claude-haiku-4-5', reasoningEffort: 'low' };
  const { fake, converse, ask } = await serve('anthropic', { calls: [CALL], reasoning: 'Hm.' });
  const [response] = await converse([user('Go.'), results('A')], { target });
  const foreign = { role: 'assistant', response: { ...response, raw: null } };
  await ask({ target, messages: [user('Go.'), foreign, results('A')] });
  expect(fake.requests.map(({ body }) => body.thinking?.type)).toEqual(['enabled', 'enabled', undefined]);
});

describe('providerOptions', () => {
  test('merge into what Pawl wrote, and win', async () => {
    const providerOptions = { generationConfig: { temperature: 1 } };
    const body = await bodySent('gemini', { maxTokens: 99, temperature: 0, providerOptions });
    expect(body.generationConfig).toEqual({ maxOutputTokens: 99, temperature: 1 });
  });

  test('replace an object of another type, and remove a field with null', async () => {
    const providerOptions = { thinking: { type: 'disabled' }, cache_control: null };
    const target = { model: 'claude-haiku-4-5', reasoningEffort: 'low', providerOptions };
    const body = await bodySent('anthropic', target);
    expect(body.thinking).toEqual({ type: 'disabled' });
    expect(JSON.stringify(body)).not.toContain('cache_control');
  });

  test('about tools go only with tools', () => {
    const target = { provider: 'openai', providerOptions: { parallel_tool_calls: false } };
    expect(withSettings({ tools: [FETCH] }, { target }, '')).toMatchObject(target.providerOptions);
    expect(withSettings({}, { target }, '')).toEqual({});
  });
});

describe('headers', () => {
  const target = { headers: { 'user-agent': 'clerk', 'x-token': { secretRef: 'TOKEN' } } };

  test.each(FORMATS)('%s: they are sent, and an error hides the secret ones', async (format) => {
    const { fake, env, ask } = await serve(format, { status: 401, body: 'Bad token hunter2-hunter2.' });
    env.PAWL_SECRET_TOKEN = 'Bearer hunter2-hunter2';
    expect((await ask({ target })).error.message).toContain('Bad token ***.');
    expect(fake.requests[0].headers).toMatchObject({
      'user-agent': 'clerk',
      'x-token': env.PAWL_SECRET_TOKEN,
    });
  });

  test('a secret with a line break is refused, unsent and unquoted', async () => {
    const { fake, env, ask } = await serve('chat', { text: 'Done.' });
    env.PAWL_SECRET_TOKEN = 'hunter2\r\nx-more: 1';
    const { error } = await ask({ target });
    expect(error).toMatchObject({ code: 'SECRET_ERROR', message: expect.not.stringContaining('hunter2') });
    expect(fake.requests).toEqual([]);
  });
});

describe('caching', () => {
  test('Anthropic gets a marker behind the tools, the system prompt and the messages', async () => {
    expect(await bodySent('anthropic', {}, { tools: [FETCH, { ...FETCH, name: 'last' }] })).toMatchObject({
      tools: [expect.not.objectContaining({ cache_control: MARKER }), { cache_control: MARKER }],
      system: [{ text: 'Be brief.', cache_control: MARKER }],
      cache_control: MARKER,
    });
  });

  test("a one-turn call does not store its prompt, and a conversation's next one does", async () => {
    const { fake, converse } = await serve('anthropic', { text: 'Done.' });
    await converse([user('Go.'), user('Again.')], { tools: [] });
    expect(fake.requests.map(({ body }) => body.cache_control)).toEqual([undefined, MARKER]);
    expect(fake.requests[0].body.system).toMatchObject([{ cache_control: MARKER }]);
  });

  test('all markers have the lifetime that the spec asks for', async () => {
    const marked = { cache_control: { ...MARKER, ttl: '1h' } };
    const body = await bodySent('anthropic', { providerOptions: marked });
    expect(body).toMatchObject({ ...marked, tools: [marked], system: [marked] });
  });

  test('only OpenAI itself gets a key, which is short and differs between agents', () => {
    const keyOf = (cacheKey, origin = 'https://api.openai.com') =>
      withSettings({}, { target: { provider: 'openai' }, tools: [], cacheKey }, origin).prompt_cache_key;
    expect(keyOf('a'.repeat(64) + '@1')).toMatch(/^.{1,64}$/);
    expect(keyOf('a@1')).toBe(keyOf('a@1', 'https://eu.api.openai.com'));
    expect(keyOf('a@1')).not.toBe(keyOf('b@1'));
    expect(keyOf('a@1', 'https://api.groq.com')).toBeUndefined();
    expect(keyOf('a@1', 'https://mine.openai.azure.com')).toBeUndefined();
  });
});
