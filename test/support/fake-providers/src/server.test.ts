import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { CALL, CLIENTS, connect } from './client.fixture.ts';

describe.each(Object.keys(CLIENTS))('%s', (format) => {
  test('a valid transcript is accepted, and seen in neutral terms', async () => {
    const { fake, post, advance } = await connect(format);

    expect((await post(await advance())).status).toBe(200);
    expect(fake.rejections).toEqual([]);
    expect(fake.requests[1]).toMatchObject({
      format,
      system: 'Be brief.',
      tools: [{ name: CALL.name, schema: { type: 'object' } }],
      messages: [
        { role: 'user', text: 'Go.' },
        { role: 'assistant', text: '', calls: [CALL], reasoned: true },
        { role: 'tool', results: [{ content: 'A', isError: false }] },
      ],
    });
  });

  test.each([[{}], [{ authorization: 'Bearer wrong', 'x-goog-api-key': 'wrong' }]])(
    'the headers %j are denied',
    async (headers) => {
      const { fake, client, post } = await connect(format);
      const { status } = await post(client.first(), { headers });
      expect(status).toBe(format === 'gemini' ? 400 : 401);
      expect(fake.rejections).toMatchObject([{ status, message: expect.stringContaining('key') }]);
    },
  );
});

test('an unknown route is not found', async () => {
  const { post } = await connect('chat');
  expect((await post({}, { path: '/chat/completions' })).status).toBe(404);
});

test('a scripted error is sent as it is, and is no rejection', async () => {
  const { fake, client, post } = await connect('chat', () => ({
    status: 429,
    headers: { 'retry-after': '3' },
    body: 'Wait.',
  }));
  const response = await post(client.first());
  expect([response.status, response.headers.get('retry-after'), await response.text()]).toEqual([
    429,
    '3',
    'Wait.',
  ]);
  expect(fake.rejections).toEqual([]);
});

test('a script that cannot be played shows as a rejection', async () => {
  const { fake, client, post } = await connect('chat', () => ({ stop: 'paused' }));
  await post(client.first());
  expect(fake.rejections).toMatchObject([{ status: 400, message: 'The chat format has no stop "paused"' }]);
});

test("a request's signal fires when its client hangs up, and only then", async () => {
  const stop = new AbortController();
  const { fake, client, post } = await connect('chat', async ({ signal }) => {
    if (fake.requests.length === 2) {
      stop.abort();
      await once(signal, 'abort');
    }
    return { text: 'Done.' };
  });

  await post(client.first());
  await expect(post(client.first(), { signal: stop.signal })).rejects.toThrow('aborted');

  await expect.poll(() => fake.requests.map(({ signal }) => signal.aborted)).toEqual([false, true]);
});
