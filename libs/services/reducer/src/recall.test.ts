import { expect, test } from 'vitest';
import { loop, turn } from '../../../machines/agent/src/loop.fixture.ts';
import { recall } from './recall.ts';

const ALONE = { transcripts: { before: async () => [], earlierRuns: () => [] } };

/** A run with a small window whose one call gave this result, and a function that recalls in it. */
function after(result, prompt: unknown = 'Go.') {
  const driven = loop({ contextTokens: 2000 }, { input: { prompt } });
  driven.settle('t1', turn({ calls: [{ name: 'pay__send', args: { to: 'Ann' } }] }));
  driven.settle('t1c1', { ok: true, value: result });
  return { driven, ask: async (args) => recall(ALONE, driven.run, args) };
}

test('pages give back a result of any length, and never split a character', async () => {
  const whole = `a${'😀'.repeat(60_000)}`;
  const { ask } = after(whole);
  const pages = [];
  for (let offset = 0; offset !== undefined;) {
    const { value } = await ask({ ref: '3.1', offset });
    pages.push(value.text);
    offset = value.nextOffset;
  }
  expect(pages.join('')).toBe(whole);
  expect(pages.every((page) => page.length <= 750 && page.isWellFormed())).toBe(true);
});

test('a search takes plain words in any case, and gives the offset to read from', async () => {
  const { ask } = after(`İ${'x'.repeat(150_000)} The Code (a+)+ is 4711.`);
  const [match] = (await ask({ query: 'code (A+)+' })).value.matches;
  expect(match).toMatchObject({ ref: '3.1', from: 'tool', text: expect.stringContaining('4711') });
  expect((await ask({ ref: match.ref, offset: match.offset })).value.text).toBe(match.text);
  expect((await ask({ query: 'c.de' })).value).toEqual({ matches: [] });
  expect((await ask({ query: 'code missing' })).value).toEqual({ matches: [] });
  expect((await ask({ query: 'ann' })).value.matches).toMatchObject([{ ref: '2', from: 'assistant' }]);
});

test('matches come in pages, and what was recalled is not found again', async () => {
  const { ask, driven } = after(`needle ${'x'.repeat(500)}`.repeat(3));
  driven.settle('t2', turn({ calls: [{ name: 'pawl__recall', args: { query: 'needle' } }] }));
  const first = await ask({ query: 'needle' });
  driven.settle('t2c1', first);

  expect(first.value).toMatchObject({ matches: [{ ref: '3.1' }, { ref: '3.1' }], nextOffset: 2 });
  expect((await ask({ query: 'needle', offset: 2 })).value).toEqual({
    matches: [expect.objectContaining({ offset: 954 })],
  });
});

test("a message's files come with its first page", async () => {
  const file = { type: 'file', mediaType: 'image/png', data: 'AAAA', name: 'cat.png' };
  const { ask } = after('ok', [file]);
  expect((await ask({ query: 'cat.png' })).value.matches).toMatchObject([{ ref: '1' }]);
  expect((await ask({ ref: '1' })).value).toEqual([
    { type: 'text', text: expect.stringContaining('cat.png') },
    file,
  ]);
});

test.each([[{}], [{ query: ' ' }], [{ ref: '9.9' }]])(
  '%j is an error that the model can mend',
  async (args) => {
    expect((await after('ok').ask(args)).error.code).toBe('TOOL_INVALID_ARGUMENTS');
  },
);
