import { describe, expect, test } from 'vitest';
import { CALL, events, FETCH, FORMATS, results, serve, serveAs, user } from './provider.fixture.ts';

const onText = () => undefined;
const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const piece = (name, args) => chunk({ tool_calls: [{ index: 0, function: { name, arguments: args } }] });
const DONE = 'data: [DONE]\n\n';

const CLOCK = {
  name: 'clock__now',
  description: '',
  schema: { properties: { zone: { type: ['string', 'null'] } } },
};
const DAYS = { type: 'object', properties: { days: { type: 'integer' } }, required: ['days'] };

describe.each([
  ['vllm', ['alternating_roles']],
  ['ollama', ['schemas_in_descriptions']],
  ['groq', ['no_reasoning']],
  ['openrouter', []],
])('%s', (profile, workarounds) => {
  test.each([true, false])('a conversation with tools goes through (streamed: %s)', async (streamed) => {
    const calls = [CALL, { name: CLOCK.name, args: {} }];
    const usage = { inputTokens: 21, outputTokens: 8 };
    const { fake, converse } = await serveAs('chat', profile, [
      { reasoning: 'Look first.', calls, usage },
      { usage },
      { reasoning: 'Enough.', text: 'Two days.', usage },
      { text: 'Bye.', usage },
    ]);
    let heard = '';

    const turns = await converse([user('Go.'), results('A', 'B'), user('Thanks.')], {
      target: { model: 'local' },
      tools: [FETCH, CLOCK],
      onText: streamed ? (text) => (heard += text) : undefined,
    });

    expect(turns).toMatchObject([{ calls, usage }, { text: 'Two days.', usage }, { text: 'Bye.' }]);
    expect(heard.trim()).toBe(streamed ? 'Two days.Bye.' : '');
    expect(turns.flatMap((turn) => turn.workarounds?.names ?? [])).toEqual(workarounds);
    expect(fake.rejections).toHaveLength(workarounds.length);
    expect(fake.requests[3].messages[1].calls).toMatchObject(calls);
    expect(JSON.stringify(fake.requests[3].body).includes('Look first.')).toBe(profile !== 'groq');
  });

  test('an answer in JSON comes back alone', async () => {
    const { ask } = await serveAs('chat', profile, [{ reasoning: 'Not {"days":9}.', text: '{"days":2}' }]);
    expect((await ask({ tools: [], outputSchema: DAYS, onText })).value.text).toBe('{"days":2}');
  });
});

test.each(['eos', 'eos_token', 'end_turn', 'STOP', 'function_call', ''])(
  'the finish reason %j is an answer',
  async (raw) => {
    const { ask } = await serve('chat', { text: 'Done.', stop: { raw } });
    expect([(await ask()).value.text, (await ask({ onText })).value.text]).toEqual(['Done.', 'Done.']);
  },
);

test('without a finish reason, a call that has only its name is not run', async () => {
  const { ask } = await serve('chat', events(piece(CALL.name, ''), DONE));
  expect(await ask({ onText })).toMatchObject({ error: { reason: 'malformed' }, retry: 'bounded' });
});

test.each([
  ['only in the total', {}, { inputTokens: 10, outputTokens: 95, reasoningTokens: 89 }],
  [
    'beside the output',
    { completion_tokens_details: { reasoning_tokens: 89 } },
    { inputTokens: 10, outputTokens: 95, reasoningTokens: 89 },
  ],
  [
    'as cached, beside the input',
    { prompt_tokens_details: { cached_tokens: 89 } },
    { inputTokens: 99, outputTokens: 6, cacheReadTokens: 89 },
  ],
])('tokens that are reported %s count', async (_, details, expected) => {
  const usage = { prompt_tokens: 10, completion_tokens: 6, total_tokens: 105, ...details };
  const body = { choices: [{ finish_reason: 'stop', message: { content: 'Hi.' } }], usage };
  const { ask } = await serve('chat', { status: 200, body });
  expect((await ask()).value.usage).toEqual(expected);
});

const ARGS = JSON.stringify(CALL.args);

test.each([
  ['open with an empty object', [piece(CALL.name, '{}'), piece(null, ARGS)], [CALL]],
  [
    'come once more at the end',
    [piece(CALL.name, ARGS.slice(0, 5)), piece(null, ARGS.slice(5)), piece(CALL.name, ARGS)],
    [CALL],
  ],
  [
    'are followed by a call with nothing in it',
    [piece(CALL.name, ARGS), chunk({ tool_calls: [{ index: 1 }] })],
    [CALL],
  ],
  [
    'are followed by another name at their index',
    [piece(CALL.name, ARGS), piece('b', '{}')],
    [CALL, { name: 'b', args: {} }],
  ],
])('streamed arguments that %s are read', async (_, pieces, calls) => {
  const { ask } = await serve('chat', events(...pieces, `data: ${JSON.stringify(chunk({}, 'tool_calls'))}`));
  expect((await ask({ onText })).value.calls).toEqual(calls);
});

describe.each(FORMATS)('%s', (format) => {
  test('arguments that are encoded twice are read, and null is none', async () => {
    const { fake, converse } = await serve(format, {
      calls: [
        { ...CALL, args: ARGS },
        { ...CALL, args: null },
      ],
    });
    const [turn] = await converse([user('Go.'), results('A', 'B')]);
    expect(turn.calls).toEqual([CALL, { ...CALL, args: {} }]);
    expect(fake.requests[1].messages[1].calls).toMatchObject(turn.calls);
  });

  test("markup around a name is dropped only if an offered tool's name is left", async () => {
    const names = [`functions.${CALL.name}:0`, 'functions.pay__send'];
    const { ask } = await serve(format, { calls: names.map((name) => ({ name })) });
    expect((await ask()).value.calls.map(({ name }) => name)).toEqual([CALL.name, names[1]]);
  });
});

test.each([[[]], [null]])(
  'a response that closes with the output %j is made of its streamed items',
  async (output) => {
    const done = (output_index, item) => ({ type: 'response.output_item.done', output_index, item });
    const { ask } = await serve(
      'responses',
      events(
        done(1, { type: 'function_call', call_id: 'a', name: CALL.name, arguments: ARGS }),
        done(0, { type: 'message', content: [{ type: 'output_text', text: 'Looking.' }] }),
        { type: 'response.completed', response: { output } },
      ),
    );
    expect((await ask({ onText })).value).toMatchObject({
      text: 'Looking.',
      calls: [CALL],
      raw: [{ type: 'message' }, { type: 'function_call' }],
    });
  },
);

test.each([
  [{ maxTokens: 40 }, 40, 'truncated'],
  [{ maxTokens: 1 }, 16, 'truncated'],
  [{ maxTokens: 40, providerOptions: { max_output_tokens: 80 } }, 80, 'truncated'],
  [{ maxTokens: 40 }, 39, undefined],
  [{ maxTokens: 40 }, 41, undefined],
])('under %j, a completed response of %i tokens has the fault %s', async (target, outputTokens, reason) => {
  const usage = { inputTokens: 10, outputTokens };
  const { ask } = await serve('responses', { text: 'It has', usage });
  for (const outcome of [await ask({ target }), await ask({ target, onText })])
    expect([outcome.error?.reason, outcome.usage]).toEqual([reason, usage]);
});
