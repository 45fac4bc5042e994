import { describe, expect, test } from 'vitest';
import { CALL, events, FORMATS, results, serve, user } from '../provider.fixture.ts';

const onText = () => undefined;

describe.each(FORMATS)('%s', (format) => {
  test.each([
    { text: 'a🙂b' },
    { reasoning: 'First, look.', text: 'Looking.', calls: [CALL, CALL] },
    { calls: [{ name: CALL.name, rawArgs: '{"url":' }] },
    { text: 'Well, it', stop: 'truncated' },
    { text: 'No.', stop: 'refused' },
    { text: 'Done.', usage: null },
    {},
  ])('%j has the same outcome, streamed or not', async (reply) => {
    const [whole, streamed] = [await serve(format, reply), await serve(format, reply)];
    let heard = '';
    expect(await streamed.ask({ onText: (text) => (heard += text) })).toEqual(await whole.ask());
    expect(heard).toBe(reply.text ?? '');
  });

  test('streamed reasoning is accepted when it goes back', async () => {
    const { fake, converse } = await serve(format, { reasoning: 'Look.', text: 'Looking.', calls: [CALL] });
    await converse([user('Go.'), results('A')], { onText });
    expect(fake.requests[1].messages[1]).toMatchObject({ reasoned: true, calls: [CALL] });
  });

  test('text is heard before the turn ends, and a connection that breaks there is transient', async () => {
    const heard = [];
    const midway = () =>
      expect
        .poll(() => heard)
        .toEqual(['Half'])
        .then(() => Promise.reject(new Error('Cut.')));
    const { ask } = await serve(format, { calls: [CALL], text: 'Half way', midway });
    const outcome = await ask({ onText: (text) => heard.push(text) });
    expect(outcome).toMatchObject({ error: { reason: 'unavailable' }, retry: 'transient' });
    expect(heard).toEqual(['Half']);
  });

  test('an error inside the stream is classified like one before it', async () => {
    const error = format === 'anthropic' ? { type: 'rate_limit_error' } : { code: 429 };
    const { ask } = await serve(format, events({ type: 'error', error }));
    expect(await ask({ onText })).toMatchObject({ error: { reason: 'rate_limited' }, retry: 'transient' });
  });
});

test('calls that share an index, and reasoning in pieces, are put together', async () => {
  const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
  const call = (id) => ({
    index: 0,
    id,
    function: { name: CALL.name, arguments: JSON.stringify(CALL.args) },
  });
  const detail = (fields) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  const { ask } = await serve(
    'chat',
    events(
      detail({ text: 'Lo' }),
      detail({ text: 'ok.' }),
      detail({ signature: 's' }),
      chunk({ tool_calls: [call('a')] }),
      chunk({ tool_calls: [call('b')] }, 'tool_calls'),
    ),
  );
  expect((await ask({ onText })).value).toMatchObject({
    calls: [CALL, CALL],
    raw: { reasoning_details: [{ text: 'Look.', signature: 's' }] },
  });
});
