import { describe, expect, test } from 'vitest';
import { FETCH, FORMATS, serve } from './provider.fixture.ts';

const object = (properties, rest = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...rest,
});
const text = { type: 'string' };
const VERDICT = object({
  verdict: { type: 'string', enum: ['yes', 'no'] },
  notes: { type: 'array', items: text },
});

/** How the schema reached the model. */
async function delivery(format, outputSchema, request = {}) {
  const { fake, ask } = await serve(format, { text: '{}' });
  expect((await ask({ outputSchema, ...request })).error).toBeUndefined();
  const [seen] = fake.requests;
  expect(seen.system.endsWith(JSON.stringify(outputSchema))).toBe(!seen.outputSchema);
  return seen.outputSchema ? 'native' : 'prompt';
}

describe.each(FORMATS)('%s', (format) => {
  test('an output schema that the provider can enforce goes to it with its objects closed', async () => {
    const { fake, ask } = await serve(format, { text: '{}' });
    await ask({ outputSchema: { $schema: 'http://json-schema.org/draft-07/schema#', ...VERDICT } });
    expect(fake.requests[0].outputSchema).toEqual({ ...VERDICT, additionalProperties: false });
    expect(fake.requests[0].system).toBe('Be brief.');
  });

  test.each([
    ['an array at its root', { type: 'array', items: text }],
    ['a pattern', object({ code: { type: 'string', pattern: '^[A-Z]+$' } })],
    ['free keys', object({ scores: { type: 'object', additionalProperties: text } })],
    ['an array of anything', object({ all: { type: 'array' } })],
    ['a value of any type', object({ any: {} })],
    ['recursion', object({ next: { anyOf: [{ $ref: '#' }, { type: 'null' }] } })],
    ['a required key that it does not define', object({ a: text }, { required: ['a', 'b'] })],
  ])('an output schema with %s is stated in the system prompt', async (_, schema) => {
    expect(await delivery(format, schema)).toBe('prompt');
  });
});

test.each([
  ['an optional property', object({ a: text }, { required: [] }), ['native', 'prompt', 'prompt', 'native']],
  ['a minimum', object({ a: { type: 'number', minimum: 0 } }), ['prompt', 'native', 'native', 'native']],
  ['a const', object({ a: { type: 'string', const: 'a' } }), ['native', 'native', 'native', 'prompt']],
])('%s is native only where the provider supports it', async (_, schema, expected) => {
  expect(await Promise.all(FORMATS.map((format) => delivery(format, schema)))).toEqual(expected);
});

test.each([
  ['gemini', 'gemini-2.5-pro', 1, 'prompt'],
  ['gemini', 'gemini-2.5-pro', 0, 'native'],
  ['anthropic', 'claude-sonnet-4-20250514', 0, 'prompt'],
  ['anthropic', 'claude-sonnet-4@20250514', 0, 'prompt'],
  ['anthropic', 'claude-sonnet-4-6', 1, 'native'],
  ['chat', 'gpt-4-turbo', 0, 'prompt'],
  ['chat', 'deepseek-chat', 0, 'prompt'],
  ['chat', 'qwen3', 1, 'prompt'],
  ['chat', 'qwen3', 0, 'native'],
])('%s: %s with %i tools gets its output schema by the %s route', async (format, model, count, route) => {
  expect(await delivery(format, VERDICT, { target: { model }, tools: [FETCH].slice(0, count) })).toBe(route);
});
