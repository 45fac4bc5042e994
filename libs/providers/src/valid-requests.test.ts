import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FETCH, FORMATS, results, serve, user } from './provider.fixture.ts';

const oneOf = (...values) =>
  fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...values) }, fc.string({ unit: 'binary' }));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });

const text = oneOf('', ' ', '\n\n', 'Fine.', 'a\uD83D', '\uDC00', '\0', '<think>Hm.</think>', '<think>');
const name = oneOf(
  ...[FETCH.name, `functions.${FETCH.name}`, `${FETCH.name}<|channel|>json`],
  ...['', ' ', 'web:fetch', '2 go', '-', 'rm -rf "a b"', 'n'.repeat(201), '\uD83D', '__proto__'],
);
const id = fc.option(
  oneOf('', 'call_0', 'call00001', 'functions.fetch:0', 'a b', 'a\nb', 'i'.repeat(65), '\uD83D'),
);
const rawArgs = oneOf(
  '',
  ' ',
  'null',
  '[]',
  '7',
  '{"url":',
  '{}{}',
  '"{}"',
  '{"a":1,"a":2}',
  '{"n":12345678901234567890}',
);
const call = fc.oneof(
  fc.record({ name, id: maybe(id), rawArgs }),
  fc.record({ name, id: maybe(id), args: fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.record({ url: text })) }),
);
const turn = fc.record({
  text: maybe(text),
  reasoning: maybe(text),
  calls: fc.array(call, { maxLength: 3 }),
});

describe.each(FORMATS)('%s', (format) => {
  test.each([
    ['streamed', () => undefined],
    ['whole', undefined],
  ])('whatever a model wrote, %s, the next request is valid and extends the last', async (_, onText) => {
    let script = [];
    const { fake, ask } = await serve(
      format,
      () => script.shift() ?? { reasoning: 'Enough.', text: 'Done.' },
    );
    const transcriptOf = ({ body }) => body.messages ?? body.input ?? body.contents;

    const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 4 }), async (turns) => {
      script = [...turns];
      // The server tells conversations apart by their model.
      const target = { model: `${format === 'gemini' ? 'gemini-3' : 'model'}-${fake.requests.length}` };
      const messages = [user('Go.')];
      let [answered, scriptIsSpent] = [[], false];
      while (!scriptIsSpent) {
        scriptIsSpent = script.length === 0;
        const outcome = await ask({ target, messages, onText });
        expect(fake.rejections.splice(0)).toEqual([]);
        const sent = transcriptOf(fake.requests.at(-1));
        expect(sent.slice(0, answered.length)).toEqual(answered);
        if (!outcome.ok) {
          expect(outcome).toMatchObject({ error: { reason: 'empty' }, retry: 'bounded' });
          continue;
        }
        answered = sent;
        const response = JSON.parse(JSON.stringify(outcome.value));
        const next = response.calls.length > 0 ? results(...response.calls.map(() => 'A')) : user('More.');
        messages.push({ role: 'assistant', response }, next);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
