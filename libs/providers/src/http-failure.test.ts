import { LIMITS } from '@pawl/kernel';
import { describe, expect, test } from 'vitest';
import { FORMATS, KEY, nested, serve } from './provider.fixture.ts';

const daily = { violations: [{ quotaId: 'GenerateRequestsPerDayPerProject' }] };

describe.each(FORMATS)('%s', (format) => {
  test.each([
    [408, 'unavailable', 'transient'],
    [409, 'unavailable', 'transient'],
    [429, 'rate_limited', 'transient'],
    [500, 'unavailable', 'transient'],
    [529, 'unavailable', 'transient'],
    [401, 'credentials'],
    [403, 'credentials'],
    [402, 'quota'],
    [400, 'bad_request'],
    [404, 'bad_request'],
    [413, 'bad_request'],
    [422, 'bad_request'],
  ])('status %i is %s, after one request', async (status, reason, retry) => {
    const { fake, ask } = await serve(format, { status });
    const error = { code: 'LLM_ERROR', reason, message: expect.stringContaining(`HTTP ${status}`) };
    expect(await ask()).toEqual({ ok: false, error, retry });
    expect(fake.requests).toHaveLength(1);
  });

  test('a wrong key is a matter of credentials', async () => {
    const { env, ask } = await serve(format, { text: 'Done.' });
    env.PAWL_SECRET_KEY = 'revoked';
    expect(await ask()).toEqual({ ok: false, error: expect.objectContaining({ reason: 'credentials' }) });
  });

  test('a dropped and a refused connection are transient', async () => {
    const { fake, ask } = await serve(format, { hangUp: true });
    const fault = { error: { reason: 'unavailable' }, retry: 'transient' };
    expect(await ask()).toMatchObject(fault);
    expect(fake.requests).toHaveLength(1);
    await fake.close();
    expect(await ask()).toMatchObject(fault);
  });

  test('redirects that never end are given up', async () => {
    const { fake, ask } = await serve(format, ({ url }) => ({ status: 307, headers: { location: url } }));
    expect((await ask()).error.reason).toBe('bad_request');
    expect(fake.requests).toHaveLength(21);
  });

  test('a long error that echoes the key is cut, and shows no part of it', async () => {
    const escaped = KEY.replace('=', '\\u003d').replace('/', '\\/');
    const body = `{"error":{"message":"${`${KEY} ${escaped} ${encodeURIComponent(KEY)} `.repeat(2000)}"}}`;
    const { ask } = await serve(format, { status: 401, body });

    const { message } = (await ask()).error;

    expect(message).toContain('*** *** ***');
    expect(message).not.toContain('sk-');
    expect(message.length).toBeLessThanOrEqual(LIMITS.errorChars);
  });
});

test.each([
  ['chat', 429, { error: { type: 'insufficient_quota', code: 'other' } }, 'quota'],
  ['anthropic', 429, { error: { details: { error_code: 'enforced_spend_limit_reached' } } }, 'quota'],
  ['anthropic', 429, { error: { details: { error_code: 'contract_spend_limit_reached' } } }, 'quota'],
  ['anthropic', 400, { error: { message: 'Your credit balance is too low' } }, 'quota'],
  ['gemini', 429, { error: { details: [daily, { retryDelay: '2s' }] } }, 'quota'],
  ['anthropic', 400, { error: { message: 'prompt is too long: 9 tokens > 8' } }, 'context_too_long'],
  ['responses', 400, { error: { code: 'context_length_exceeded' } }, 'context_too_long'],
  ['gemini', 400, { error: { message: 'The input token count is over the limit' } }, 'context_too_long'],
  ['chat', 400, { object: 'error', message: 'The maximum context length is 8' }, 'context_too_long'],
  ['chat', 200, { error: { code: 402, message: 'No credits' } }, 'quota'],
])('%s: status %i with %j is %s, and is not retried', async (format, status, body, reason) => {
  const { ask } = await serve(format, { status, body });
  expect(await ask()).toEqual({ ok: false, error: expect.objectContaining({ reason }) });
});

test.each([
  [{ error: { code: 429 } }, 'rate_limited', 'transient'],
  [{ error: 'The upstream went away' }, 'unavailable', 'bounded'],
  [{ choices: [{ finish_reason: 'error', error: { code: 502 } }] }, 'unavailable', 'transient'],
])('the error %j inside a success is %s', async (body, reason, retry) => {
  const { ask } = await serve('chat', { status: 200, body });
  expect(await ask()).toMatchObject({ ok: false, error: { reason }, retry });
});

test.each([
  [{ headers: { 'retry-after-ms': '1500.5', 'retry-after': '9' } }, 1501],
  [{ headers: { 'retry-after': '9' } }, 9000],
  [{ headers: { 'retry-after': 'Mon, 01 Jan 2001 00:00:00 GMT' } }, 0],
  [{ headers: { 'retry-after': 'soon' } }, undefined],
  [{ body: { error: { details: [{ retryDelay: '36s' }] } } }, 36_000],
])('a rate limit with %j asks for a wait of %s ms', async (reply, wait) => {
  const { ask } = await serve('gemini', { status: 429, ...reply });
  const { retry, retryAfterMs } = await ask();
  expect([retry, retryAfterMs]).toEqual(['transient', wait]);
});

test('a date in retry-after is a wait until then', async () => {
  const then = new Date('2999-01-01');
  const { ask } = await serve('chat', { status: 503, headers: { 'retry-after': then.toUTCString() } });
  const longest = then - Date.now();
  const { retryAfterMs } = await ask();
  expect(retryAfterMs).toBeLessThanOrEqual(longest);
  expect(retryAfterMs).toBeGreaterThanOrEqual(then - Date.now());
});

test.each([
  [500, 'false', undefined],
  [400, 'true', 'transient'],
])('x-should-retry overrides status %i', async (status, value, retry) => {
  const { ask } = await serve('anthropic', { status, headers: { 'x-should-retry': value } });
  const outcome = await ask();
  expect([outcome.ok, outcome.retry]).toEqual([false, retry]);
});

test('an error body of any depth is classified', async () => {
  const { ask } = await serve('chat', { status: 503, body: nested(100_000) });
  expect(await ask()).toMatchObject({ error: { reason: 'unavailable' }, retry: 'transient' });
});
