import { describe, expect, test } from 'vitest';
import { CALL, FETCH, FORMATS, results, serve, user } from './provider.fixture.ts';

const OTHER_TOOL = { ...FETCH, name: 'kb__read' };
const OTHER_CALL = { ...CALL, name: OTHER_TOOL.name };

const stripped = (response) => ({ role: 'assistant', response: { ...response, raw: null } });
const turn = (fields) => stripped({ text: '', calls: [], finishReason: 'stop', ...fields });
const piece = (text) => turn({ text, paused: true });
const outline = ({ messages }) => messages.map(({ role, text }) => (text ? `${role}: ${text}` : role));

const BEFORE = [
  { reasoning: 'Two pages.', text: 'Looking.', calls: [CALL, { name: FETCH.name, rawArgs: '{"url":' }] },
  { reasoning: 'Enough.', text: 'Found.' },
  { reasoning: 'One more.', calls: [CALL] },
];
const AFTER = [{ reasoning: 'Read it.', calls: [OTHER_CALL] }, { text: 'Done.' }];

/** The transcript of `BEFORE` as a fork has it, in the middle of a tool loop. */
async function forkOf({ converse }) {
  const inputs = [user('Go.'), results('A', { content: 'Bad arguments.', isError: true }), user('More.')];
  const responses = await converse(inputs);
  return [...inputs.flatMap((input, index) => [input, stripped(responses[index])]), results('B')];
}

describe.each(FORMATS)('a transcript from %s', (from) => {
  test.each(FORMATS)('goes on in %s under another prompt and other tools', async (to) => {
    // A provider that meets its own turns again, without their reasoning, must take them too.
    const source = await serve(from, ...BEFORE, ...AFTER);
    const { fake, converse } = to === from ? source : await serve(to, ...AFTER);

    await converse([await forkOf(source), results('C')], { system: 'Be thorough.', tools: [OTHER_TOOL] });

    const [first, second] = fake.requests.slice(-2).map(({ messages }) => messages);
    expect(first).toMatchObject([
      user('Go.'),
      { text: 'Looking.', calls: [CALL, { name: FETCH.name, args: {} }], reasoned: false },
      { results: [{ content: 'A' }, { content: 'Bad arguments.' }] },
      { text: 'Found.', calls: [], reasoned: false },
      user('More.'),
      { text: '', calls: [CALL], reasoned: false },
      { results: [{ content: 'B' }] },
    ]);
    expect(second.slice(0, -2)).toEqual(first);
    expect(second.at(-2)).toMatchObject({ calls: [OTHER_CALL], reasoned: true });
  });

  test.each(FORMATS)('goes on in %s with no tools', async (to) => {
    const messages = await forkOf(await serve(from, ...BEFORE));
    const { ask } = await serve(to, { text: 'Done.' });
    expect(await ask({ messages, system: '', tools: [] })).toMatchObject({ value: { text: 'Done.' } });
  });
});

describe.each(FORMATS)('rebuilt for %s', (format) => {
  async function sent(...messages) {
    const { fake, converse } = await serve(format, { text: 'Done.' });
    await converse([[user('Go.'), ...messages]]);
    return fake.requests[0];
  }

  test('the pieces of a paused turn become one', async () => {
    const pieces = [piece('One,'), piece(''), piece(' '), turn({ text: 'two.', calls: [CALL] })];
    expect(outline(await sent(...pieces, results('A')))).toEqual([
      'user: Go.',
      'assistant: One, two.',
      'tool',
    ]);
  });

  test('a turn that is still paused is followed by a request to go on, in every later call too', async () => {
    const { fake, converse } = await serve(format, { reasoning: 'Count.', text: ' two.' });
    await converse([[user('Go.'), piece('One,'), piece('')], user('More.')]);

    const start = ['user: Go.', 'assistant: One,', expect.stringContaining('user: Go on')];
    expect(fake.requests.map(outline)).toEqual([start, [...start, 'assistant:  two.', 'user: More.']]);
  });

  test('blank text is left out, and so is a turn with nothing else', async () => {
    const request = await sent(turn({ text: '\n', calls: [CALL] }), results('A'), piece(' '));
    expect(outline(request)).toEqual(['user: Go.', 'assistant', 'tool']);
  });

  test('a name that the model made up becomes one that every provider takes', async () => {
    const calls = ['web:fetch', '', '2 go', 'a'.repeat(200)].map((name) => ({ name, args: {} }));
    const { messages } = await sent(turn({ calls }), results('A', 'B', 'C', 'D'));
    expect(messages[1].calls.map(({ name }) => name)).toEqual(['web_fetch', '_', '_2_go', 'a'.repeat(64)]);
  });
});

test.each(['gemini-3-pro', 'deepseek-v4-pro', 'kimi-k2.5'])(
  'behind Chat Completions, %s gets the placeholder that it demands for reasoning',
  async (model) => {
    const messages = await forkOf(await serve('anthropic', ...BEFORE));
    const { fake, converse } = await serve('chat', ...AFTER);
    await converse([messages, results('C')], { target: { model } });
    expect(fake.requests).toHaveLength(2);
  },
);
