import { checkSchema, validate } from '@pawl/schema';
import { expect, test } from 'vitest';
import { load, withBody } from './api.fixture.ts';
import { inputSchema } from './input-schema.ts';
import { Shapes } from './shapes.ts';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const TEXT = { type: 'string' };

async function schemaOf(schema, schemas = {}, openapi = '3.0.3') {
  const { tools } = await load(
    withBody('application/json', { schema }, { openapi, components: { schemas } }),
  );
  expect(checkSchema(tools.op.schema)).toBeUndefined();
  return tools.op.schema;
}

const accepts = (schema, body) => validate(schema, { body }).length === 0;

test.each([
  [
    { maximum: '1000', minLength: '2' },
    { maximum: 1000, minLength: 2 },
  ],
  [
    { type: 'string', nullable: true, enum: ['a'] },
    { type: ['string', 'null'], enum: ['a', null] },
  ],
  [{ nullable: true, allOf: [ref('Text')] }, { type: ['string', 'null'] }],
  [{ nullable: true, oneOf: [TEXT] }, { anyOf: [TEXT, { type: 'null' }] }],
  [
    { minimum: 1, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false },
    { exclusiveMinimum: 1, maximum: 2 },
  ],
  [
    { type: ['integer', 'null'], exclusiveMaximum: 3 },
    { type: ['integer', 'null'], exclusiveMaximum: 3 },
  ],
  [
    { ...ref('Text'), description: 'Here.' },
    { ...TEXT, description: 'Here.' },
  ],
  [{ ...TEXT, example: 'a', xml: {}, 'x-own': 1, pattern: '(?i)a', required: true, maxLength: 'long' }, TEXT],
])('%j becomes %j', async (given, expected) => {
  expect((await schemaOf(given, { Text: TEXT })).properties.body).toEqual(expected);
});

test('a read-only property is neither shown nor required, wherever it is declared', async () => {
  const Base = { properties: { id: ref('Id'), name: TEXT }, required: ['name'] };
  const schema = await schemaOf(
    { allOf: [ref('Base'), { required: ['id'] }] },
    { Base, Id: { readOnly: true } },
  );
  expect(schema.properties.body).toEqual({ properties: { name: TEXT }, required: ['name'] });
});

test('a recursive schema is checked at every depth', async () => {
  const Tree = {
    type: 'object',
    properties: { name: TEXT, children: { type: 'array', items: ref('Tree') } },
  };
  const schema = await schemaOf(ref('Tree'), { Tree });
  const nested = (name) => ({ children: [{ children: [{ children: [{ name }] }] }] });
  expect([accepts(schema, nested('a')), accepts(schema, nested(1))]).toEqual([true, false]);
  expect(Object.keys(schema.$defs)).toHaveLength(1);
});

test.each(['Pet', 'Cat'])(
  'a base type may list the subtypes that extend it, starting from %s',
  async (start) => {
    const Pet = { properties: { name: TEXT }, required: ['name'], oneOf: [ref('Cat')] };
    const Cat = { allOf: [ref('Pet'), { properties: { lives: { type: 'integer' } } }] };
    const schema = await schemaOf(ref(start), { Pet, Cat });
    const bodies = [{ name: 'a', lives: 9 }, { name: 'a', lives: 'x' }, { lives: 9 }];
    expect(bodies.map((body) => accepts(schema, body))).toEqual([true, false, false]);
  },
);

test("3.1's $id and $anchor are followed", async () => {
  const Own = {
    $id: 'https://example.com/own',
    properties: { a: { $ref: '#/$defs/a' }, b: { $ref: '#b' } },
    $defs: { a: TEXT, b: { $anchor: 'b', type: 'integer' } },
  };
  const schema = await schemaOf({ $ref: 'https://example.com/own' }, { Own }, '3.1.0');
  expect(schema.properties.body.properties).toEqual({ a: TEXT, b: { type: 'integer' } });
});

test('a huge schema keeps its outer levels, stays small, and accepts what it no longer shows', async () => {
  const level = (depth) => ({
    type: 'object',
    description: 'Long. '.repeat(100),
    additionalProperties: false,
    properties: Object.fromEntries(
      Array.from({ length: 12 }, (_, at) => [`p${at}`, depth > 0 ? level(depth - 1) : TEXT]),
    ),
  });
  const schema = await schemaOf(level(2));
  expect(JSON.stringify(schema).length).toBeLessThan(17_000);
  expect(JSON.stringify(schema)).toContain('Members not listed.');
  expect(Object.keys(schema.properties.body.properties.p11.properties)).toHaveLength(12);
  expect([accepts(schema, { p11: { p11: { p11: 'a' } } }), accepts(schema, { p12: {} })]).toEqual([
    true,
    false,
  ]);
});

test('each reference is followed once, however many paths and operations lead to it', () => {
  let reads = 0;
  const levels = Array.from({ length: 40 }, (_, at) => {
    const next = () => (at < 39 ? { $ref: String(at + 1) } : TEXT);
    return { allOf: [next(), next()], properties: { [`a${at}`]: next() } };
  });
  const shapes = new Shapes({ target: (at) => (reads++, levels[at]) });
  for (let operation = 0; operation < 50; operation++)
    inputSchema([{ key: 'body', schema: levels[0] }], shapes);
  expect(reads).toBe(39 * 3);
});
