import { validateArguments } from '@pawl/schema';
import { describe, expect, test } from 'vitest';
import { CALL, FETCH, FORMATS, results, serve, serveAs, user } from '../provider.fixture.ts';

const onText = () => undefined;
const THINKING = { reasoning: 'Hm.', calls: [CALL] };
const DONE = { reasoning: 'Enough.', text: 'Done.' };
const RECALL = { ...FETCH, name: 'pawl__recall' };
const DAYS = { type: 'object', properties: { days: { type: 'integer' } }, required: ['days'] };

const refusal = (message, status = 400) => ({ status, body: { error: { message } } });
const tools = (count) => Array.from({ length: count }, (_, index) => ({ ...FETCH, name: `tool__${index}` }));

test.each([
  ['chat', '"stream_options"', '{"type":"extra_forbidden","loc":["body","stream_options"]}', 422],
  ['chat', '"stream_options"', 'Unsupported param: stream_options', 500],
  ['chat', '"strict":false', 'Unknown name "strict" at tools[0].function'],
  [
    'chat',
    '"max_tokens"',
    "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
  ],
  ['responses', '"stream"', 'Your organization must be verified to stream this model.'],
  ['anthropic', '"cache_control"', 'cache_control: Extra inputs are not permitted'],
  ['anthropic', '"output_config"', 'output_config.format: Extra inputs are not permitted'],
  ['chat', '"response_format"', 'This response_format type is unavailable now'],
  ['responses', '"json_schema"', "'text.format' of type 'json_schema' is not supported with this model"],
  ['gemini', '"responseJsonSchema"', 'Unknown name "responseJsonSchema" at generation_config'],
])(
  '%s: a server that refuses %s is sent it once in a conversation',
  async (format, field, message, status) => {
    const has = ({ body }) => JSON.stringify(body).includes(field);
    const { fake, converse } = await serve(format, (seen) =>
      has(seen) ? refusal(message, status) : THINKING,
    );

    await converse([user('Go.'), results('A'), results('B')], {
      onText,
      outputSchema: DAYS,
      target: { maxTokens: 99 },
    });

    const last = fake.requests.at(-1);
    expect(fake.requests.map(has)).toEqual([true, false, false, false]);
    expect(last).toMatchObject({ maxTokens: 99, messages: { 1: { reasoned: true }, 3: { reasoned: true } } });
    expect(JSON.stringify([last.system, last.outputSchema])).toContain('days');
  },
);

test('a model that takes tools on Chat Completions only without reasoning has it turned off', async () => {
  const message =
    'Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions.';
  const { fake, converse } = await serve('chat', ({ body }) =>
    body.reasoning_effort === 'none' ? { calls: [CALL] } : refusal(message),
  );
  await converse([user('Go.'), results('A')]);
  expect(fake.requests.map(({ body }) => body.reasoning_effort)).toEqual([undefined, 'none', 'none']);
});

test('a pattern that the provider refuses is described in its place, and can still be checked here', async () => {
  const rider = { type: 'string', description: 'A name.', pattern: '^\\p{L}+$' };
  const { fake, converse } = await serveAs('responses', undefined, [THINKING]);
  await converse([user('Go.'), results('A')], { tools: [{ ...FETCH, schema: { properties: { rider } } }] });
  expect(fake.rejections).toHaveLength(1);
  expect(fake.requests[1].tools[0].schema.properties).toEqual({
    rider: { type: 'string', description: 'A name. (pattern: ^\\p{L}+$)' },
  });
  const problems = ['Zoë', '123'].map((name) =>
    validateArguments({ properties: { rider } }, { rider: name }),
  );
  expect(problems.map(({ length }) => length)).toEqual([0, 1]);
});

describe.each(FORMATS)('%s', (format) => {
  const reasoned = ({ messages }) =>
    messages.filter(({ role }) => role === 'assistant').map((turn) => turn.reasoned);

  test('schemas that are refused in mid-run get simpler twice, and only later turns keep their reasoning', async () => {
    const schema = {
      properties: { url: { anyOf: [{ type: 'string', maxLength: 9000 }, { type: 'null' }] } },
    };
    const { fake, converse } = await serve(format, ({ messages, tools: [offer] }) =>
      messages.length > 1 && offer.schema.properties.url.anyOf
        ? refusal('failed to parse grammar')
        : THINKING,
    );

    await converse([user('Go.'), results('A'), results('B')], { tools: [{ ...FETCH, schema }] });

    expect(fake.requests).toHaveLength(5);
    expect(fake.requests[4].tools[0].description).toContain('maxLength: 9000');
    expect(reasoned(fake.requests[4])).toEqual([false, true]);
  });

  test('past turns that a provider no longer takes are rebuilt, each time that it happens', async () => {
    const stale = refusal('Invalid `signature` in `thinking` block');
    const { fake, converse } = await serve(format, THINKING, stale, THINKING, THINKING, stale, DONE);
    await converse([user('Go.'), results('A'), results('B'), results('C')]);
    expect(fake.requests.slice(1).map(reasoned)).toEqual([
      [true],
      [false],
      [false, true],
      [false, true, true],
      [false, false, false],
    ]);
  });

  test('an empty turn after a result gets a nudge, which stays in its place, and both requests are charged', async () => {
    const { fake, ask, converse } = await serve(
      format,
      THINKING,
      { reasoning: 'Hm.' },
      DONE,
      DONE,
      THINKING,
      {},
      DONE,
    );

    const [first, answer] = await converse([user('Go.'), results('A'), user('More.')]);

    const [, empty, nudged, later] = fake.requests.map(({ messages }) => messages);
    expect(nudged).toEqual([...empty, user(expect.stringContaining('Your last turn was empty'))]);
    expect(later).toMatchObject([...nudged, { text: 'Done.', reasoned: true }, user('More.')]);
    expect(answer.usage).toMatchObject({ inputTokens: 10, outputTokens: 5 });
    await ask();
    const again = await ask({
      messages: [user('Go.'), { role: 'assistant', response: first }, results('A')],
    });
    expect(again.usage).toEqual({ inputTokens: 20, outputTokens: 10 });
  });

  test('a model that stays silent is nudged once in an attempt', async () => {
    const { fake, ask } = await serve(format, THINKING, {});
    const { value: response } = await ask();
    const outcome = await ask({ messages: [user('Go.'), { role: 'assistant', response }, results('A')] });
    expect(outcome).toMatchObject({
      error: { reason: 'empty' },
      retry: 'bounded',
      usage: { inputTokens: 20 },
    });
    expect(fake.requests).toHaveLength(3);
  });
});

test.each([
  [400, 'registry.ollama.ai/library/gemma3:latest does not support tools'],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  [404, 'No endpoints found that support tool use.'],
  [500, 'tools param requires --jinja flag'],
])("after %i %j, pawl__recall is given up and an agent's own tools are not", async (status, message) => {
  const { ask } = await serve('chat', (seen) => (seen.tools.length > 0 ? refusal(message, status) : DONE));
  expect((await ask({ tools: [RECALL] })).value.text).toBe('Done.');
  expect((await ask({ tools: [FETCH, RECALL] })).error.reason).toBe('bad_request');
});

test("too many tools for OpenAI's Chat Completions are named before any request, unless pawl__recall is the last", async () => {
  const { fake, ask } = await serve('chat', DONE);
  expect((await ask({ tools: tools(129) })).error.message).toContain(
    '129 tools, and Chat Completions takes 128',
  );
  expect(fake.connections).toBe(0);
  await ask({ tools: [...tools(128), RECALL] });
  await ask({ tools: tools(129), target: { model: 'qwen3' } });
  expect(fake.requests.map((seen) => seen.tools.length)).toEqual([128, 129]);
});

test('a refusal that names everything ends as itself, and no request is sent twice', async () => {
  const everything = 'Unsupported: stream_options, strict, response_format, schema, signature, reasoning';
  const { fake, ask } = await serve('chat', refusal(everything));
  const { error, retry } = await ask({ onText, outputSchema: DAYS });
  expect([error.reason, retry]).toEqual(['bad_request', undefined]);
  expect(new Set(fake.requests.map(({ body }) => JSON.stringify(body))).size).toBe(fake.requests.length);
  expect(fake.requests).toHaveLength(5);
});

test('another model starts without the workarounds of the one before it', async () => {
  const { fake, ask } = await serve('chat', refusal('Unknown field stream_options'), DONE);
  const { value: response } = await ask({ onText });
  const messages = [user('Go.'), { role: 'assistant', response }, user('More.')];
  await ask({ onText, messages, target: { model: 'other' } });
  expect(fake.requests.map(({ body }) => 'stream_options' in body)).toEqual([true, false, true]);
});

test('the same model at another server, such as a fallback, starts without them too', async () => {
  const fussy = await serve('chat', refusal('Unknown field stream_options'), DONE);
  const { fake, ask } = await serve('chat', DONE);
  const { value: response } = await fussy.ask({ onText });
  const turn = { role: 'assistant', response: { ...response, raw: null } };
  await ask({ onText, messages: [user('Go.'), turn, user('More.')] });
  expect(fake.requests[0].body).toHaveProperty('stream_options');
});

test("a spec's settings outlast a workaround, and its effort is never turned off", async () => {
  const target = { temperature: 0, reasoningEffort: 'high', providerOptions: { max_tokens: 99 } };
  const { fake, ask } = await serve(
    'chat',
    refusal('Unknown field stream_options'),
    refusal('Function tools with reasoning_effort are not supported for gpt-5.6.'),
  );
  expect((await ask({ onText, target })).error.message).toContain('reasoning_effort');
  const body = { temperature: 0, reasoning_effort: 'high', max_tokens: 99 };
  expect(fake.requests).toMatchObject([{ body }, { body }]);
});
