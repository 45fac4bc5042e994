import { expect, test } from 'vitest';
import { initialValue, propertiesOf, shapeOf } from './schema.ts';

const labels = (schema, value) => propertiesOf(schema, value).map(({ label }) => label);

test('properties get their titles or their names in words, and those outside the schema are kept', () => {
  const schema = { properties: { sku: { title: 'Article' }, orderId: {} } };
  expect(labels(schema, { reply_to: 1, baseURL: 2 })).toEqual([
    'Article',
    'Order ID',
    'Reply to',
    'Base URL',
  ]);
});

test('a property cannot pass for another', () => {
  expect(labels({ properties: { amount: {} } }, { Amount: 1, amount: 900 })).toEqual(['amount', 'Amount']);
});

test('a property that every object inherits has no value', () => {
  expect(propertiesOf({ properties: { constructor: {} } }, {})[0].value).toBeUndefined();
});

test.each([
  [{ type: 'integer' }, 3, 'number'],
  [{}, 'a', 'text'],
  [{ type: 'string', enum: ['a'] }, undefined, 'choice'],
  [{ type: 'string' }, 5, 'json'],
  [{ type: ['string', 'null'] }, null, 'json'],
  [{ type: 'object' }, {}, 'json'],
])('%j with %j is edited as %s', (schema, value, shape) => {
  expect(shapeOf(schema, value)).toBe(shape);
});

test("an answer starts with the schema's defaults and its required lists", () => {
  const properties = { size: { default: 2 }, tags: { type: 'array' }, notes: { type: 'array' } };
  expect(initialValue({ type: 'object', properties, required: ['tags'] })).toEqual({ size: 2, tags: [] });
});
