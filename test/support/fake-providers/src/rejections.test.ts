import { describe, expect, test } from 'vitest';
import { CLIENTS, connect } from './client.fixture.ts';

const ALL = Object.keys(CLIENTS);
const OPENAI = ['responses', 'chat'];
const NOT_GEMINI = ['anthropic', ...OPENAI];

// Each of these makes a function that spoils a valid second request.
const set = (locate, fields) => (body, client) => Object.assign(locate(body, client), fields);
const top = (fields) => set((body) => body, fields);
const tool = (fields) => set((body, client) => client.tool(body), fields);
const schema = (fields) => set((body, client) => client.schema(body), fields);
const output = (fields) => (body, client) =>
  Object.assign(body, client.output({ type: 'object', additionalProperties: false, ...fields }));
const transcript = (change) => (body, client) => change(client.transcript(body));
const entry = (locate, fields) => transcript((entries) => Object.assign(locate(entries), fields));
const result = (fields) => entry((entries) => entries.at(-1).content[0], fields);
const functionResponse = (fields) => entry((entries) => entries[2].parts[0].functionResponse, fields);
const SKIP = 'skip_thought_signature_validator';
const UNREASONED = { reasoning_content: undefined, reasoning: undefined, reasoning_details: undefined };

/** Each row: the formats, what is wrong, the words of the rejection, and how to make it so. */
const VIOLATIONS = [
  [ALL, 'an unknown field', 'Unrecognized key', top({ novel: 1 })],
  [ALL, 'a lone surrogate', 'lone surrogate', tool({ description: '\uD83D' })],
  [ALL, 'a slash in a tool name', 'tool name', tool({ name: 'web/fetch' })],
  [ALL, 'a tool name of 129 characters', 'tool name', tool({ name: 'a'.repeat(129) })],
  [OPENAI, 'a tool name of 65 characters', 'tool name', tool({ name: 'a'.repeat(65) })],
  [NOT_GEMINI, 'a colon in a tool name', 'tool name', tool({ name: 'web:fetch' })],
  [['gemini'], 'a tool name that starts with a digit', 'tool name', tool({ name: '2web' })],
  [ALL, 'a tool offered twice', 'unique', (body) => body.tools.push(body.tools[0])],
  [OPENAI, 'an empty list of tools', 'at tools', top({ tools: [] })],

  [ALL, 'a root that is no object', 'type object', schema({ type: 'array' })],
  [ALL, 'a schema of an old draft', '2020-12', schema({ required: true })],
  [ALL, 'a $ref that leads nowhere', 'dangling', schema({ properties: { a: { $ref: '#/$defs/a' } } })],
  [ALL, 'a space in a property key', 'property key', schema({ properties: { 'a b': {} } })],
  [['gemini'], 'a hyphen in a property key', 'property key', schema({ properties: { 'a-b': {} } })],
  ...['anyOf', 'oneOf', 'allOf'].map((key) => [
    NOT_GEMINI,
    `a root ${key}`,
    'its root',
    schema({ [key]: [{}] }),
  ]),
  [OPENAI, 'a root enum', 'its root', schema({ enum: [{}] })],
  [OPENAI, 'a root not', 'its root', schema({ not: {} })],
  [OPENAI, 'an array without items', 'no items', schema({ properties: { a: { type: 'array' } } })],
  [['gemini'], 'an OpenAPI schema', 'Unrecognized key', tool({ parameters: {} })],

  [NOT_GEMINI, 'an open output object', 'close', output({ additionalProperties: true })],
  [OPENAI, 'an optional output property', 'require every', output({ properties: { a: {} } })],
  [OPENAI, 'oneOf in an output schema', 'support oneOf', output({ oneOf: [] })],
  [
    ['anthropic'],
    'a bound in an output schema',
    'support minimum',
    output({ properties: { a: { minimum: 1 } } }),
  ],
  [
    ['gemini'],
    'a pattern in an output schema',
    'support pattern',
    output({ properties: { a: { pattern: 'a' } } }),
  ],
  [
    ['gemini'],
    'an output schema without a type',
    'MimeType',
    top({ generationConfig: { responseJsonSchema: {} } }),
  ],

  [NOT_GEMINI, 'an unanswered call', 'no result', transcript((entries) => entries.pop())],
  [
    ['gemini'],
    'an unanswered call',
    'no result',
    entry((entries) => entries[2], { parts: [{ text: 'Well?' }] }),
  ],
  [ALL, 'a result too many', 'no matching call', transcript((entries) => entries.push(entries.at(-1)))],
  [['anthropic'], 'a result for another id', 'no matching call', result({ tool_use_id: 'other' })],
  [['gemini'], 'a result without the id', 'no matching call', functionResponse({ id: undefined })],
  [['gemini'], 'a result for another name', 'no matching call', functionResponse({ name: 'other' })],
  [
    ['responses'],
    'a repeated call id',
    'ids must be unique',
    transcript((all) => all.push(...all.slice(-3))),
  ],
  [
    ['anthropic', 'chat'],
    'a repeated call id',
    'ids must be unique',
    transcript((all) => all.push(...all.slice(-2))),
  ],

  [['anthropic'], 'no max_tokens', 'max_tokens', top({ max_tokens: undefined })],
  [
    ['anthropic'],
    'text before a result',
    'open their',
    transcript((all) => all[2].content.unshift({ type: 'text', text: 'Hi.' })),
  ],
  [
    ['anthropic'],
    'an error without content',
    'needs content',
    result({ is_error: true, content: undefined }),
  ],
  [['anthropic'], 'blank text', 'blank', result({ content: ' ' })],
  [
    ['anthropic'],
    'input that is no object',
    'Expected an object',
    entry((all) => all[1].content[2], { input: '{' }),
  ],
  [['anthropic'], 'altered thinking', 'signature', entry((all) => all[1].content[0], { thinking: 'Other.' })],
  [['anthropic'], 'no redacted thinking', 'signature', transcript((all) => all[1].content.splice(1, 1))],
  [['anthropic'], 'no thinking', 'reasoning is missing', transcript((all) => all[1].content.splice(0, 2))],
  [['anthropic'], 'a changed system prompt', 'prefix', top({ system: 'Be thorough.' })],
  [['anthropic'], 'a changed tool', 'prefix', tool({ description: 'New.' })],
  [['anthropic'], 'a changed earlier message', 'prefix', entry((all) => all[0], { content: 'Stop.' })],

  [['responses'], 'a tool that is not lenient', 'strict', tool({ strict: undefined })],
  [['responses'], 'a stored response', 'store', top({ store: undefined })],
  [['responses'], 'a cap under 16', 'max_output_tokens', top({ max_output_tokens: 15 })],
  [['responses'], 'broken arguments', 'JSON object', entry((all) => all[2], { arguments: '{' })],
  [['responses'], 'altered reasoning', 'signature', entry((all) => all[1], { encrypted_content: 'other' })],
  [['responses'], 'reasoning without its call', 'following item', transcript((all) => all.splice(2))],
  [['responses'], 'no reasoning', 'reasoning is missing', transcript((all) => all.splice(1, 1))],
  [
    ['responses'],
    'a message without its phase',
    'phase',
    transcript((all) => all.push({ type: 'message', role: 'assistant', content: [] })),
  ],

  [
    ['chat'],
    'broken arguments',
    'JSON object',
    entry((all) => all[2].tool_calls[0].function, { arguments: '{' }),
  ],
  [['chat'], 'an empty turn', 'content or calls', transcript((all) => all.push({ role: 'assistant' }))],
  [['chat'], 'altered reasoning', 'signature', entry((all) => all[2], { reasoning_content: 'Other.' })],
  [
    ['chat'],
    'no extra_content',
    'signature',
    entry((all) => all[2].tool_calls[0], { extra_content: undefined }),
  ],
  [['chat'], 'no reasoning', 'reasoning is missing', entry((all) => all[2], UNREASONED)],

  [['gemini'], 'a $ref in a result', '$ref', functionResponse({ response: { output: { $ref: '#/a' } } })],
  [
    ['gemini'],
    'an altered signature',
    'changed',
    entry((all) => all[1].parts[1], { thoughtSignature: 'other' }),
  ],
  [
    ['gemini'],
    'no signature',
    'missing its',
    entry((all) => all[1].parts[1], { thoughtSignature: undefined }),
  ],
  [
    ['gemini'],
    'a placeholder signature on text',
    'changed',
    entry((all) => all[1].parts[0], { thoughtSignature: SKIP }),
  ],
  [['gemini'], 'a turn of the model at the end', 'from the user', transcript((all) => all.pop())],
  [['gemini'], 'a foreign continuation token', 'other contents', top({ continuationToken: 'other' })],
];

describe.each(ALL)('%s', (format) => {
  const rows = VIOLATIONS.filter(([formats]) => formats.includes(format)).map(([, ...row]) => row);

  test.each(rows)('rejects %s', async (_, words, spoil) => {
    const { fake, client, post, advance } = await connect(format);
    const body = await advance();
    spoil(body, client);

    expect((await post(body)).status).toBe(400);
    expect(fake.rejections).toMatchObject([{ message: expect.stringContaining(words) }]);
    expect(fake.requests).toHaveLength(1);
  });
});

test('Anthropic rejects a request without its version header', async () => {
  const { fake, client, post } = await connect('anthropic');
  await post(client.first(), { headers: { authorization: client.headers.authorization } });
  expect(fake.rejections).toMatchObject([{ message: expect.stringContaining('anthropic-version') }]);
});

test("a cache mark is no part of Anthropic's signed prefix", async () => {
  const { post, advance } = await connect('anthropic');
  const body = await advance();
  body.messages[0].content = [{ type: 'text', text: 'Go.', cache_control: { type: 'ephemeral' } }];
  expect((await post(body)).status).toBe(200);
});

test('Gemini 2 rejects an output schema beside tools', async () => {
  const { fake, client, post } = await connect('gemini');
  const body = { ...client.first(), ...client.output({ type: 'object' }) };
  await post(body);
  await post(body, { path: client.path.replace('-3-', '-2.5-') });
  expect(fake.rejections).toMatchObject([{ url: expect.stringContaining('2.5'), status: 400 }]);
});

test.each([
  ['gemini-3-pro', {}, {}, 'missing its thought_signature'],
  ['gpt', {}, { extra_content: { google: { thought_signature: SKIP } } }, 'is signed'],
  ['deepseek-v4-pro', {}, {}, 'must be passed back'],
  ['kimi-k2.5', { reasoning_content: '' }, {}, 'must be passed back'],
  ['gpt', { reasoning_content: ' ' }, {}, 'signature'],
])('in Chat, %s rejects a foreign turn with %j and a call with %j', async (model, fields, extra, words) => {
  const { fake, client, post } = await connect('chat');
  const body = { ...client.first(), model };
  const call = { id: 'other', type: 'function', function: { name: 'web__fetch', arguments: '{}' }, ...extra };
  client.extend(body, { choices: [{ message: { role: 'assistant', tool_calls: [call], ...fields } }] });
  await post(body);
  expect(fake.rejections).toMatchObject([{ message: expect.stringContaining(words) }]);
});
