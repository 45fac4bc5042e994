import { expect, it } from 'vitest';
import { checkSchema, unknownKeywords, validate, validateArguments } from './validate.ts';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const proto = (value) => JSON.parse(`{"__proto__": ${JSON.stringify(value)}}`);

it.each([
  ["draft 4's exclusive minimum", { minimum: 0, exclusiveMinimum: true }, 1, 0],
  ["draft 4's inclusive maximum", { items: { maximum: 5, exclusiveMaximum: false } }, [5], [6]],
  ["draft 3's required", { properties: { id: { type: 'any', required: true } } }, { id: 1 }, {}],
  ["draft 3's divisibleBy", { divisibleBy: 5 }, 10, 11],
  ["draft 3's disallow", { disallow: ['string'] }, 1, 'a'],
  ["draft 3's extends", { extends: { maximum: 1 } }, 1, 2],
  ['nullable without a type', { nullable: true, enum: ['a', null] }, null, 'b'],
  ['keywords that are unset', { type: 'object', properties: [], required: null }, {}, 1],
  ['a bound that kept its digits', { maximum: '9223372036854775807' }, 1, 1e19],
  ['a later keyword in draft 7', { $schema: DRAFT_7, dependentRequired: { a: ['b'] } }, {}, { a: 1 }],
  ['a later tuple in draft 7', { $schema: DRAFT_7, prefixItems: [{ type: 'string' }] }, ['a'], [1]],
  ['an old tuple beside a later keyword', { items: [{}], unevaluatedItems: false }, [1], [1, 2]],
  [
    'an anchor of draft 7',
    { items: { $ref: '#n' }, definitions: { n: { $id: '#n', minimum: 1 } } },
    [1],
    [0],
  ],
  ['a property named __proto__', { properties: proto({ type: 'string' }) }, proto('a'), proto(1)],
  ['a near multiple', { multipleOf: 0.01 }, 19.99, 19.990000001],
  ['a large multiple', { multipleOf: 0.01 }, 98765432109.87, 1e-9],
  ['zero as a multiple', { multipleOf: 100 }, 0, -150],
  ['the format iri', { format: 'iri' }, 'https://example.com/größe', 'no address'],
  ['the format iri-reference', { format: 'iri-reference' }, '/größe', 'a b'],
  ['the format idn-email', { format: 'idn-email' }, 'jörg@bücher.example', 'jörg'],
  ['the format idn-hostname', { format: 'idn-hostname' }, 'bücher.example', 'a b'],
])('checks %s', (_, schema, good, bad) => {
  expect(validate(schema, good)).toEqual([]);
  expect(validate(schema, bad)).not.toEqual([]);
});

it('leaves alone the data and the property names that look like keywords', () => {
  const data = { minimum: 0, exclusiveMinimum: true, note: null };
  expect(validate({ const: data }, data)).toEqual([]);
  expect(validate({ properties: { extends: { type: 'string' } } }, { extends: 1 })).toHaveLength(1);
});

it('refuses a schema with two kinds of tuple, of which one would go unchecked', () => {
  expect(checkSchema({ items: [{ prefixItems: [{}] }] })).toContain('write every tuple with prefixItems');
});

it('names the keywords and formats that check nothing', () => {
  const properties = { a: { maxLenght: 3, format: 'sku', 'x-order': 1 }, b: { title: 'B', format: 'date' } };
  const schema = { $schema: DRAFT_7, type: 'object', description: 'A', properties, required: ['a'] };
  expect(unknownKeywords(schema)).toEqual(['maxLenght', 'format: sku']);
});

it('leaves the arguments to the tool when its schema cannot be used', () => {
  expect(validateArguments({ $ref: 'https://example.com/order.json' }, {})).toEqual([]);
  expect(validateArguments({ required: ['id'] }, {})).toHaveLength(1);
});
