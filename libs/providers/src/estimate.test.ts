import { describe, expect, test } from 'vitest';
import { CALL, FORMATS, serve, user } from './provider.fixture.ts';

const TEXT = 'word '.repeat(800);
const within = (least, most) => expect.toSatisfy((count) => count >= least && count <= most);
const onText = () => undefined;

describe.each(FORMATS)('%s', (format) => {
  test.each([
    ['no usage', { text: TEXT, usage: null }, {}],
    ['no usage in a stream', { text: TEXT, usage: null }, { onText }],
    ['a usage of zero', { text: TEXT, usage: { inputTokens: 0, outputTokens: 0 } }, {}],
    ['a call and no usage', { calls: [{ ...CALL, args: { url: TEXT } }], usage: null }, {}],
  ])('a turn with %s is charged by estimate', async (_, reply, options) => {
    const { ask } = await serve(format, reply);
    const { usage, value } = await ask({ messages: [user(TEXT.repeat(2))], ...options });
    expect(usage).toEqual({
      inputTokens: within(2000, 2200),
      outputTokens: within(1000, 1020),
      estimated: true,
    });
    expect(value.usage).toEqual(usage);
  });

  test('a stream that breaks is charged for what it had written', async () => {
    const { ask } = await serve(format, {
      text: TEXT,
      calls: [CALL],
      midway: () => Promise.reject(new Error('Cut.')),
    });
    expect(await ask({ onText })).toMatchObject({
      retry: 'transient',
      usage: { outputTokens: within(400, 600), estimated: true },
    });
  });

  test('a request that was turned away is free', async () => {
    const { ask } = await serve(format, { status: 503 });
    expect(await ask({ onText })).toEqual({ ok: false, retry: 'transient', error: expect.anything() });
  });
});
