import { LIMITS } from '@pawl/kernel';
import { describe, expect, test } from 'vitest';
import { CALL, FORMATS, serve } from './provider.fixture.ts';

const usage = { inputTokens: 7, outputTokens: 2 };

/** Each row: a format, the reason and the retry, and the provider's stop reasons that lead to them. */
const STOPS = [
  ['anthropic', 'truncated', undefined, 'max_tokens'],
  ['anthropic', 'context_too_long', undefined, 'model_context_window_exceeded'],
  ['anthropic', 'refused', undefined, 'refusal'],
  ['anthropic', 'malformed', 'bounded', 'schema_enforcement_failed'],
  ['anthropic', 'unknown_stop', undefined, 'novel constructor'],
  ['responses', 'truncated', undefined, 'max_output_tokens max_messages reasoning_deadline_exceeded'],
  ['responses', 'refused', undefined, 'content_filter'],
  ['responses', 'unavailable', 'transient', 'server_error'],
  ['responses', 'rate_limited', 'transient', 'rate_limit_exceeded'],
  ['responses', 'bad_request', undefined, 'invalid_prompt'],
  ['responses', 'unknown_stop', undefined, 'cancelled queued in_progress steered'],
  ['chat', 'truncated', undefined, 'length max_tokens'],
  ['chat', 'context_too_long', undefined, 'model_length model_context_window_exceeded'],
  ['chat', 'unavailable', 'transient', 'error abort network_error insufficient_system_resource'],
  ['chat', 'malformed', 'bounded', 'MALFORMED_FUNCTION_CALL'],
  ['chat', 'refused', undefined, 'content_filter sensitive'],
  ['chat', 'unknown_stop', undefined, 'novel'],
  ['gemini', 'truncated', undefined, 'MAX_TOKENS'],
  ['gemini', 'refused', undefined, 'SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION'],
  ['gemini', 'refused', undefined, 'MODEL_ARMOR PUP_LIMITED_DISABLED IMAGE_SAFETY IMAGE_OTHER'],
  ['gemini', 'malformed', 'bounded', 'MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL'],
  ['gemini', 'unknown_stop', undefined, 'MISSING_THOUGHT_SIGNATURE TOO_MANY_TOOL_CALLS NO_IMAGE OTHER'],
].flatMap(([format, reason, retry, stops]) => stops.split(' ').map((raw) => [format, raw, reason, retry]));

test.each(STOPS)(
  '%s: %s is %s, with or without content, and its tokens count',
  async (format, raw, reason, retry) => {
    const stop = { raw };
    const { ask } = await serve(format, { text: 'Looks fine.', calls: [CALL], stop, usage }, { stop, usage });
    const error = { code: 'LLM_ERROR', reason, message: expect.stringContaining(raw) };

    expect([await ask(), await ask()]).toEqual(Array(2).fill({ ok: false, error, retry, usage }));
  },
);

describe.each(FORMATS)('%s', (format) => {
  test.each([[{}], [{ text: ' \n' }], [{ reasoning: 'Hmm.' }]])('the turn %j is no answer', async (turn) => {
    const { ask } = await serve(format, { ...turn, usage });
    expect(await ask()).toMatchObject({ ok: false, error: { reason: 'empty' }, retry: 'bounded', usage });
  });

  test.each([['<html>Sign in</html>'], [''], ['null'], ['[]'], ['{"choices":']])(
    'the body %j is malformed',
    async (body) => {
      const { ask } = await serve(format, { status: 200, body });
      expect(await ask()).toMatchObject({ ok: false, error: { reason: 'malformed' }, retry: 'bounded' });
    },
  );

  test('a body of the wrong shape is malformed', async () => {
    const wrong = { content: 1, output: 1, choices: 1, candidates: 1 };
    const body = { object: 'response', status: 'completed', stop_reason: 'end_turn', ...wrong };
    const { ask } = await serve(format, { status: 200, body });
    expect(await ask()).toMatchObject({ ok: false, error: { reason: 'malformed' }, retry: 'bounded' });
  });
});

test('arguments of exactly the size limit are taken, however much the wire format escapes them', async () => {
  const empty = '{"data":""}';
  const data = `x${'"'.repeat((LIMITS.valueBytes - empty.length - 1) / 2)}`;
  const { ask } = await serve('chat', { calls: [{ ...CALL, args: { data } }] });
  expect((await ask()).value?.calls[0].args.data === data).toBe(true);
});

test.each([
  ['an answer', LIMITS.valueBytes - 1, `take more than ${LIMITS.valueBytes} bytes`],
  ['a body', 4 * LIMITS.valueBytes, `sent more than ${4 * LIMITS.valueBytes} bytes`],
])('%s over its size limit is malformed', async (_, length, words) => {
  const { ask } = await serve('chat', { text: 'a'.repeat(length) });
  expect((await ask()).error).toMatchObject({ reason: 'malformed', message: expect.stringContaining(words) });
});
