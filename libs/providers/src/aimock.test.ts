import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createProvider } from './index.ts';
import { CALL, FETCH, results, TARGETS, user } from './provider.fixture.ts';

// aimock is another's reading of the wire formats, so it catches a mistake that our fakes share.
const mock = new LLMock({ host: '127.0.0.1', port: 0 });

beforeAll(async () => {
  mock.on({ userMessage: 'Go.', hasToolResult: true }, { content: 'It is a page.' });
  mock.onMessage('Go.', { toolCalls: [{ name: CALL.name, arguments: JSON.stringify(CALL.args) }] });
  mock.onMessage('Ramble.', { content: 'Well, it all', finishReason: 'length' });
  mock.onMessage('Hurry.', { status: 429, error: { message: 'Slow down.', type: 'rate_limit_error' } });
  await mock.start();
});
afterAll(() => mock.stop());

const WAYS = Object.entries(TARGETS).flatMap(([name, target]) => [
  [name, target, undefined],
  [`${name}, streamed`, target, () => undefined],
]);

describe.each(WAYS)('%s', (_, target, onText) => {
  function ask(...messages) {
    const baseURL = target.provider === 'openai' ? `${mock.url}/v1` : mock.url;
    const request = { target: { ...target, baseURL }, system: 'Be brief.', tools: [FETCH], messages };
    return createProvider({}).generate(request, { signal: new AbortController().signal, onText });
  }

  test('a call and its result lead to an answer', async () => {
    const first = await ask(user('Go.'));
    expect(first).toMatchObject({ ok: true, value: { calls: [CALL] } });

    const second = await ask(user('Go.'), { role: 'assistant', response: first.value }, results('<p>'));
    expect(second).toMatchObject({ ok: true, value: { text: 'It is a page.', calls: [] } });
  });

  test('a truncated turn fails', async () => {
    expect(await ask(user('Ramble.'))).toMatchObject({ ok: false, error: { reason: 'truncated' } });
  });

  test('a rate limit is transient', async () => {
    expect(await ask(user('Hurry.'))).toMatchObject({
      error: { reason: 'rate_limited' },
      retry: 'transient',
    });
  });
});
