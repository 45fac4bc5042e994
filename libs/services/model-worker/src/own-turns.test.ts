import { startFakeProvider } from '@pawl/fake-providers';
import { createProvider } from '@pawl/providers';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { withOwnTurns } from './own-turns.ts';

const MODELS = [
  { provider: 'anthropic', model: 'claude-sonnet-5' },
  { provider: 'anthropic', model: 'claude-haiku-5-5' },
  { provider: 'openai', model: 'gpt-5.4', api: 'responses' },
  { provider: 'openai', model: 'deepseek-v4' },
  { provider: 'gemini', model: 'gemini-3-pro' },
];
const TOOL = { name: 'look', description: 'Looks.', schema: { type: 'object', properties: {} } };
const STEP = fc.tuple(fc.nat(MODELS.length - 1), fc.constantFrom('calls', 'answer', 'pause'));

test('whichever models take turns, each strict server takes the transcript and gets its own reasoning back', async () => {
  let reply;
  let serial = 0;
  const fake = await startFakeProvider({ reply: () => reply });
  onTestFinished(() => fake.close());
  const provider = createProvider({});

  const property = fc.asyncProperty(fc.array(STEP, { minLength: 4, maxLength: 9 }), async (steps) => {
    const messages = [{ role: 'user', text: 'Go.' }];
    const callers = [];
    for (const [index, kind] of steps) {
      const target = { ...MODELS[index], baseURL: fake.baseURL(MODELS[index].provider) };
      const pauses = kind === 'pause' && target.provider !== 'openai';
      const calls = kind === 'calls' ? [{ name: TOOL.name }, { name: TOOL.name }] : [];
      reply = { text: `Turn ${++serial}.`, reasoning: 'Hm.', calls, ...(pauses && { stop: 'paused' }) };
      const request = { target, system: 'Help.', tools: [TOOL], messages: withOwnTurns(messages, index) };
      const { error, value } = await provider.generate(request, { signal: new AbortController().signal });
      expect(error).toBeUndefined();

      const turns = fake.requests.at(-1).messages.filter((message) => message.calls?.length > 0);
      expect(turns).toHaveLength(callers.length);
      expect(turns.filter((turn, position) => callers[position] === index && !turn.reasoned)).toEqual([]);
      if (calls.length > 0) callers.push(index);
      messages.push({ role: 'assistant', response: { ...value, ...(index > 0 && { fallback: { index } }) } });
      const results = calls.map(() => ({ content: 'Seen.', isError: false }));
      if (!pauses)
        messages.push(calls.length > 0 ? { role: 'tool', results } : { role: 'user', text: 'More.' });
    }
  });
  await fc.assert(property, { numRuns: 60 });
});
