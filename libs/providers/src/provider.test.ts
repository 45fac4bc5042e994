import { getEventListeners, once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { LIMITS } from '@pawl/kernel';
import { describe, expect, test } from 'vitest';
import { CALL, FETCH, FORMATS, nested, results, serve, user } from './provider.fixture.ts';

describe.each(FORMATS)('%s', (format) => {
  test('a request carries the prompt, the tools and the cap, and its answer comes back with usage', async () => {
    const usage = { inputTokens: 12, outputTokens: 3 };
    const { fake, target, ask } = await serve(format, { text: 'Done.', usage });

    const outcome = await ask({ target: { maxTokens: 64_000 } });

    expect(outcome).toMatchObject({
      ok: true,
      value: { text: 'Done.', calls: [], model: target.model, usage },
    });
    expect(outcome.usage).toStrictEqual(usage);
    expect(fake.requests).toMatchObject([
      { format, system: 'Be brief.', tools: [FETCH], messages: [user('Go.')], maxTokens: 64_000 },
    ]);
  });

  test('a request that is not confirmed is not sent', async () => {
    const { fake, ask } = await serve(format, { text: 'Done.' });
    const call = new AbortController();
    const confirm = () => setImmediate().then(() => call.abort());
    await expect(ask({ signal: call.signal, confirm })).rejects.toThrow('aborted');
    expect(fake.connections).toBe(0);
  });

  test('an empty system prompt and an empty list of tools are left out', async () => {
    const { fake, ask } = await serve(format, { text: 'Done.' });
    await ask({ system: '', tools: [] });
    expect(JSON.stringify(fake.requests[0].body)).not.toMatch(/system|instructions|tools/);
  });

  test('reasoning goes back unchanged after a restart, through calls, answers and later questions', async () => {
    const { fake, converse } = await serve(
      format,
      { reasoning: 'First, look.', text: 'Looking.', calls: [CALL, CALL] },
      { reasoning: 'Look again.', calls: [CALL] },
      { reasoning: 'Enough.', text: 'Found it.' },
      { text: 'You are welcome.' },
    );

    const turns = await converse([user('Go.'), results('A', 'B'), results('C'), user('Thanks.')]);

    expect(turns.map(({ text }) => text)).toEqual(['Looking.', '', 'Found it.', 'You are welcome.']);
    expect(fake.requests[3].messages).toMatchObject([
      user('Go.'),
      { text: 'Looking.', calls: [CALL, CALL], reasoned: true },
      results('A', 'B'),
      { calls: [CALL], reasoned: true },
      results('C'),
      { text: 'Found it.', reasoned: true },
      user('Thanks.'),
    ]);
  });

  test.each([['call_0'], ['call00001'], [''], [null]])(
    'calls that all have the id %j are told apart, and each request extends the last',
    async (id) => {
      const calls = [
        { ...CALL, id },
        { ...CALL, id },
      ];
      const { fake, converse } = await serve(format, { reasoning: 'Again.', calls });

      await converse([user('Go.'), results('A', 'B'), results('C', 'D'), results('E', 'F')]);

      const [third, fourth] = fake.requests
        .slice(2)
        .map(({ body }) => body.messages ?? body.input ?? body.contents);
      expect(fourth.slice(0, third.length)).toEqual(third);
      expect(fake.requests[3].messages.at(-1)).toMatchObject(results('E', 'F'));
    },
  );

  test.each([['{"url":'], ['[1]'], ['7']])(
    'the arguments %s make a malformed call, and the next request is valid',
    async (rawArgs) => {
      const { fake, converse } = await serve(format, {
        reasoning: 'Try.',
        calls: [{ name: FETCH.name, rawArgs }, CALL],
      });

      const [turn] = await converse([
        user('Go.'),
        results({ content: 'Bad arguments.', isError: true }, 'A'),
      ]);

      expect(turn.calls).toEqual([{ name: FETCH.name, malformed: expect.stringContaining('JSON') }, CALL]);
      expect(fake.requests[1].messages[1].calls.map(({ args }) => args)).toEqual([{}, CALL.args]);
    },
  );

  test('arguments may nest up to the limit and no further', async () => {
    const calls = [0, 1].map((over) => ({ ...CALL, args: JSON.parse(nested(LIMITS.nesting + over)) }));
    const { converse } = await serve(format, { calls });
    const [turn] = await converse([user('Go.'), results('A', 'B')]);
    expect(turn.calls).toEqual([
      calls[0],
      { name: FETCH.name, malformed: expect.stringContaining('64 levels') },
    ]);
  });

  test('empty results, failed or not, are accepted, and so is a question straight after them', async () => {
    const { fake, converse } = await serve(format, { calls: [CALL, CALL, CALL] });
    await converse([user('Go.'), [results('', ' \n', { content: '', isError: true }), user('Well?')]]);
    expect(fake.requests[1].messages.slice(2)).toMatchObject([{ results: { length: 3 } }, user('Well?')]);
  });

  test('a result with $ref keys arrives as it is', async () => {
    const content = '{"schema":{"$ref":"#/components/pet"}}';
    const { fake, converse } = await serve(format, { calls: [CALL] });
    await converse([user('Go.'), results(content)]);
    expect(fake.requests[1].messages[2]).toMatchObject(results(content));
  });

  test('half a surrogate pair is replaced in text both ways, and refused in arguments', async () => {
    const { fake, converse } = await serve(format, {
      text: 'a\uD83D',
      calls: [{ ...CALL, args: { url: '\uDC00' } }],
    });

    const [turn] = await converse([user('b\uD83D'), results('\0 😀 \uD83D')]);

    expect(turn).toMatchObject({
      text: 'a\uFFFD',
      calls: [{ malformed: expect.stringContaining('$.url holds half') }],
    });
    expect(fake.requests[1].messages).toMatchObject([
      user('b\uFFFD'),
      { text: 'a\uFFFD' },
      results('\0 😀 \uFFFD'),
    ]);
  });

  test('an abort hangs up on the provider and rejects with its reason', async () => {
    const stop = new AbortController();
    const reason = new Error('The run was cancelled.');
    const { fake, ask } = await serve(format, async ({ signal }) => {
      stop.abort(reason);
      await once(signal, 'abort');
      return { text: 'Too late.' };
    });

    await expect(ask({ signal: stop.signal })).rejects.toBe(reason);
    await expect.poll(() => fake.requests[0].signal.aborted).toBe(true);
    await expect(ask({ signal: stop.signal })).rejects.toBe(reason);
    expect(fake.requests).toHaveLength(1);
  });

  test('calls reuse connections and leave no listener on their signal', async () => {
    const { signal } = new AbortController();
    const { fake, ask } = await serve(format, { text: 'Done.' });
    for (let call = 0; call < 12; call += 1) await ask({ signal });
    expect(fake.requests).toHaveLength(12);
    // A connection is free again a moment after its response, so the next call may open a second.
    expect(fake.connections).toBeLessThanOrEqual(2);
    await expect.poll(() => getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('a transcript with a result too many is refused before it is sent', async () => {
    const { fake, ask } = await serve(format, { text: 'Done.' });
    const { error } = await ask({ messages: [user('Go.'), results('A')] });
    expect(error).toMatchObject({
      reason: 'bad_request',
      message: expect.stringContaining('0 calls with 1'),
    });
    expect([...fake.requests, ...fake.rejections]).toEqual([]);
  });
});

describe.each(['anthropic', 'gemini'])('a paused %s turn', (format) => {
  test('goes on when it is sent back, and stays in the transcript', async () => {
    const { fake, converse } = await serve(
      format,
      { reasoning: 'Long.', text: 'One,', stop: 'paused' },
      { stop: 'paused' },
      { text: ' two.', calls: [CALL] },
      { text: 'Done.' },
    );

    const turns = await converse([user('Go.'), [], [], results('A')]);

    expect(turns.map(({ paused }) => paused)).toEqual([true, true, undefined, undefined]);
    const said = fake.requests[3].messages.filter(({ role }) => role === 'assistant');
    expect(said.map(({ text }) => text).join('')).toBe('One, two.');
  });

  test('may end with an empty piece, unless all its pieces were empty', async () => {
    const { ask } = await serve(format, { text: 'All.', stop: 'paused' }, {}, { stop: 'paused' }, {});
    const resume = async () =>
      ask({ messages: [user('Go.'), { role: 'assistant', response: (await ask()).value }] });

    expect(await resume()).toMatchObject({ ok: true, value: { text: '' } });
    expect(await resume()).toMatchObject({ error: { reason: 'empty' } });
  });
});
