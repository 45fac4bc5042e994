import { describe, expect, test } from 'vitest';
import { embeddedFailure, httpFailure } from './http-failure.ts';
import { events, FORMATS, serve } from './provider.fixture.ts';

const onText = () => undefined;
const verdict = ({ reason, retry }) => [reason, retry.retry];
const byStatus = (status, message, headers = {}) =>
  httpFailure(status, headers, JSON.stringify({ error: { message } }));

test.each([
  ['llama.cpp', 400, 'request (5000 tokens) exceeds the available context size (4096 tokens)'],
  ['an older llama.cpp', 500, 'the request exceeds the available context size. try increasing it'],
  ['xAI', 400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens."],
  [
    'LM Studio',
    400,
    'The number of tokens to keep from the initial prompt is greater than the context length',
  ],
  ['LM Studio', 400, 'However, the model is loaded with context length of only 7866 tokens'],
  ['LM Studio', 400, 'Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)'],
  ['LM Studio', 400, 'Context size has been exceeded.'],
  ['Groq', 400, 'Please reduce the length of the messages or completion.'],
  ['Groq', 413, 'Request too large for model `llama` on tokens per minute (TPM): Limit 6000, Requested 6294'],
  ['OpenAI', 429, 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 342389.'],
  ['OpenAI', 400, 'Your input exceeds the context window of this model.'],
  ['Bedrock', 400, 'Input is too long for requested model.'],
  ['vLLM', 400, 'The prompt (length 9000) is longer than the maximum model length of 8192.'],
  ['vLLM', 400, 'max_tokens must be at least 1, got -186.'],
  ['a gateway', 502, "Upstream: This model's maximum context length is 8192 tokens."],
])('%s: %i "%s" is an overflow, before a stream or inside one', (_, status, message) => {
  const overflow = ['context_too_long', undefined];
  expect(verdict(byStatus(status, message, { 'x-should-retry': 'true' }))).toEqual(overflow);
  expect(verdict(embeddedFailure({ message }))).toEqual(overflow);
});

test.each([
  [429, 'Too many tokens, please wait before trying again.', 'rate_limited', 'transient'],
  [
    429,
    'This would exceed your rate limit. Reduce the prompt length, or try later.',
    'rate_limited',
    'transient',
  ],
  [500, 'Context size has been exceeded.', 'unavailable', 'transient'],
  [503, 'Loading model', 'unavailable', 'transient'],
  [498, 'capacity_exceeded', 'unavailable', 'transient'],
  [500, "error parsing tool call: raw='the maximum context length'", 'malformed', 'bounded'],
  [500, 'Failed to parse input at pos 12', 'malformed', 'bounded'],
  [400, 'tool_use_failed: your credit balance', 'malformed', 'bounded'],
  [400, 'json_validate_failed', 'malformed', 'bounded'],
  [500, 'tools param requires --jinja flag', 'bad_request', undefined],
  [500, 'Jinja Exception: System role not supported', 'bad_request', undefined],
  [501, 'This server does not support that', 'bad_request', undefined],
  [429, 'Your team has either used all available credits or reached its limit', 'quota', undefined],
  [429, 'Quota exceeded for metric: requests, limit: 0, model: gemini', 'quota', undefined],
  [400, 'Incorrect API key provided', 'credentials', undefined],
])('%i "%s" is %s', (status, message, ...expected) => {
  expect(verdict(byStatus(status, message))).toEqual(expected);
});

test.each([
  ['Please try again in 2.512s. Visit', 2512],
  ['Please try again in 20ms.', 20],
  ['Please try again in 9m38.016s.', 578_016],
  ['Try again in 1h2m', 3_720_000],
  ['Please retry after 20 seconds.', 20_000],
  ['Please try again in a while.', undefined],
])('"%s" asks for a wait of %s ms', (message, wait) => {
  expect(byStatus(429, message).retry.retryAfterMs).toBe(wait);
});

describe.each([
  ['an error event', (error) => ({ type: 'error', error })],
  ['a flat error event', (error) => ({ ...error, type: 'error' })],
  ['a failed response', (error) => ({ type: 'response.failed', response: { status: 'failed', error } })],
])('in %s of Responses', (_, eventOf) => {
  test.each([
    ['rate_limit_exceeded', 'rate_limited', 'transient', 2512],
    ['server_is_overloaded', 'unavailable', 'transient', 2512],
    ['context_length_exceeded', 'context_too_long', undefined, undefined],
    ['insufficient_quota', 'quota', undefined, undefined],
  ])('%s is %s', async (code, ...expected) => {
    const { ask } = await serve(
      'responses',
      events(eventOf({ code, message: 'Please try again in 2.512s.' })),
    );
    const { error, retry, retryAfterMs } = await ask({ onText });
    expect([error.reason, retry, retryAfterMs]).toEqual(expected);
  });
});

test.each([
  'error: {"code":400,"message":"prompt too long"}\n\n',
  'event: error\ndata: prompt too long\n\n',
  'event: error\ndata: {"message":"prompt too long"}\n\n',
  'data: {"object":"error","message":"prompt too long","code":400}\n\ndata: [DONE]\n\n',
  'data: {"choices":[],"x_groq":{"error":"prompt too long"}}\n\ndata: [DONE]\n\n',
  '{"error":{"message":"prompt too long"}}',
])('the error in the stream %j is read', async (text) => {
  const { ask } = await serve('chat', events(text));
  expect((await ask({ onText })).error.reason).toBe('context_too_long');
});

test.each(FORMATS)(
  '%s: a stream that its server ends with no turn is tried only a few times',
  async (format) => {
    const { ask } = await serve(format, events(': hello\n\n'));
    expect(await ask({ onText })).toMatchObject({ error: { reason: 'malformed' }, retry: 'bounded' });
  },
);
