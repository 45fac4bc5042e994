import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { FETCH, FORMATS, results, serve, user } from '../provider.fixture.ts';
import { adaptToolSchema } from './tool-schema.ts';

const text = { type: 'string' };
const variant = (kind, key) => ({
  type: 'object',
  properties: { kind: { const: kind }, [key]: text },
  required: ['kind', key],
  additionalProperties: false,
});
const UNION = [variant('id', 'id'), variant('mail', 'address')];
const TREE = {
  type: 'object',
  properties: { name: text, children: { type: 'array', items: { $ref: '#/definitions/tree' } } },
};

/** Each row: a schema, arguments that it takes, and arguments that its adapted form must still rule out. */
const SCHEMAS = {
  'anyOf at the root': [{ anyOf: UNION }, { kind: 'mail', address: 'a' }, { address: 'a' }],
  'oneOf at the root': [{ type: 'object', oneOf: UNION }, { kind: 'id', id: '1' }, { kind: 'other' }],
  'allOf at the root': [{ allOf: [{ properties: { a: text } }, { required: ['a'] }] }, { a: 'a' }, {}],
  'not and enum at the root': [{ not: { required: ['b'] }, enum: [{}] }, {}, []],
  'no keywords': [{}, { any: 1 }, 'text'],
  'a recursive $ref at the root': [
    {
      $schema: 'http://json-schema.org/draft-07/schema#',
      $ref: '#/definitions/tree',
      definitions: { tree: TREE },
    },
    { children: [{ children: [{ name: 'leaf' }] }] },
    { children: [{ children: [{ name: 1 }] }] },
  ],
  'a union that contains itself': [
    { anyOf: [{ $ref: '#' }, { properties: { a: text } }] },
    { a: 'a' },
    { a: 1 },
  ],
  'a $ref into a branch': [
    { anyOf: [{ properties: { a: text } }, { properties: { b: { $ref: '#/anyOf/0/properties/a' } } }] },
    { b: 'b' },
    { b: 1 },
  ],
  'a $ref that leads nowhere': [
    { properties: { a: { $ref: 'other.json' }, b: { $ref: '#/x' } } },
    { a: 1 },
    1,
  ],
  'arrays without items': [
    { properties: { rows: { type: ['array', 'null'] }, grid: { type: 'array', items: { type: 'array' } } } },
    { rows: [1], grid: [['a']] },
    { grid: [1] },
  ],
  'an old tuple': [
    { properties: { pair: { type: 'array', items: [text, text] } } },
    { pair: ['a', 'b'] },
    { pair: [1] },
  ],
  'old boolean keywords': [
    { properties: { n: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true } } },
    { n: 1 },
    { n: -1 },
  ],
  'properties named like keywords': [
    { properties: { definitions: text, items: text, required: text } },
    { definitions: 'a', items: 'b' },
    { definitions: 1 },
  ],
};

test.each(Object.entries(SCHEMAS))('a schema with %s keeps its meaning', (_, [original, valid, invalid]) => {
  const before = structuredClone(original);
  const accepts = new Ajv2020({ strict: false }).compile(adaptToolSchema(original, /^\w+$/).schema);
  expect([accepts(valid), accepts(invalid)]).toEqual([true, false]);
  expect(original).toEqual(before);
});

test('the alternatives of a root union are described', () => {
  const { schema } = adaptToolSchema({ description: 'A user.', anyOf: UNION }, /^\w+$/);
  expect(schema.description).toBe(
    'A user. Give every property of one of these sets: ["kind","id"], ["kind","address"].',
  );
});

describe.each(FORMATS)('%s', (format) => {
  test('takes every such schema, and a plain one beside them is untouched', async () => {
    const odd = Object.values(SCHEMAS).map(([schema], index) => ({
      name: `odd__${index}`,
      description: '',
      schema,
    }));
    const { fake, ask } = await serve(format, { text: 'Done.' });

    expect((await ask({ tools: [...odd, FETCH] })).error).toBeUndefined();
    expect(fake.requests[0].tools).toHaveLength(odd.length + 1);
    expect(fake.requests[0].tools.at(-1)).toEqual(FETCH);
  });

  test('odd property keys are renamed for the model, and restored in its calls', async () => {
    const keys = ['filter[name]', 'filter(name)', '$top', '2 größe', '', 'k'.repeat(80)];
    const properties = Object.fromEntries(keys.map((key) => [key, text]));
    const schema = { properties: { 'the rows': { type: 'array', items: { properties, required: keys } } } };
    const row = (names) => Object.fromEntries(names.map((name, index) => [name, `value ${index}`]));
    const { converse } = await serve(format, ({ tools: [{ name, schema: offered }] }) => {
      const [[alias, { items }]] = Object.entries(offered.properties);
      return { reasoning: 'Fill it in.', calls: [{ name, args: { [alias]: [row(items.required)] } }] };
    });

    const [turn] = await converse([user('Go.'), results('A')], { tools: [{ ...FETCH, schema }] });

    expect(turn.calls).toEqual([{ name: FETCH.name, args: { 'the rows': [row(keys)] } }]);
  });
});
