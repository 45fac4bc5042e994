import { expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod/v3';
import { createToolbox } from './toolbox.ts';

const operation = { description: 'Counts.', run: () => 1 };
const stock = (changes = {}) => ({ namespace: 'stock', operations: { count: { ...operation, ...changes } } });

test('capabilities come in order of name, with the schema of what the model must send', () => {
  const input = z.object({ sku: z.string().describe('The item.'), amount: z.number().default(1) });
  const toolbox = createToolbox([
    { namespace: 'stock', operations: { reserve: { ...operation, input }, count: operation } },
  ]);
  toolbox.capabilities('stock')[0].schema.type = 'changed';

  expect(toolbox.capabilities('stock')).toEqual([
    { name: 'stock:count', description: 'Counts.', schema: { type: 'object', properties: {} } },
    {
      name: 'stock:reserve',
      description: 'Counts.',
      schema: {
        type: 'object',
        properties: {
          sku: { type: 'string', description: 'The item.' },
          amount: { type: 'number', default: 1 },
        },
        required: ['sku'],
      },
    },
  ]);
  expect(toolbox.namespaces).toEqual(['stock']);
  expect(['stock:count', 'stock:constructor', 'stock'].map(toolbox.has)).toEqual([true, false, false]);
  expect(toolbox.capabilities('other')).toEqual([]);
});

test.each([
  [{}, undefined],
  [{ readOnly: false }, undefined],
  [{ readOnly: true }, true],
  [{ repeatable: true }, true],
  [{ repeatable: false }, false],
])('an operation with %j says of repeating: %s', (flags, expected) => {
  expect(createToolbox([stock(flags)]).repeatable('stock:count')).toBe(expected);
});

test('a union of objects is an input too', () => {
  const input = z.union([z.object({ sku: z.string() }), z.object({ ean: z.string() })]);
  expect(createToolbox([stock({ input })]).capabilities('stock')[0].schema.anyOf).toHaveLength(2);
});

test.each([
  ['a connector that is no object', [null], /must be an object/],
  ['a repeated namespace', [stock(), stock()], /Two connectors have the namespace "stock"/],
  ['a reserved namespace', [{ ...stock(), namespace: 'workflow' }], /"workflow" is reserved/],
  ['a namespace with a dot', [{ ...stock(), namespace: 'a.b' }], /namespace is 'a.b'/],
  ['a bad operation name', [{ ...stock(), operations: { 'a:b': operation } }], /of "stock" is 'a:b'/],
  ['a connector without operations', [{ ...stock(), operations: {} }], /needs operations/],
  ['an unknown key on a connector', [{ ...stock(), version: 2 }], /unknown key "version"/],
  [
    'an unknown key on an operation',
    [stock({ repeatible: false })],
    /stock:count has the unknown key "repeatible"/,
  ],
  ['a repeatable that is no boolean', [stock({ repeatable: 'false' })], /has repeatable: 'false'. Use true/],
  ['a readOnly that is no boolean', [stock({ readOnly: 1 })], /has readOnly: 1. Use true/],
  ['a read that must not repeat', [stock({ readOnly: true, repeatable: false })], /remove one of them/],
  ['a missing description', [stock({ description: undefined })], /needs a description/],
  ['a missing handler', [stock({ run: undefined })], /needs a run function/],
  ['zod 3', [stock({ input: z3.object({}) })], /stock:count .* use zod 4.2 or later/],
  ['an early zod 3', [stock({ input: { safeParse: z3.object({}).safeParse } })], /use zod 4.2 or later/],
  ['zod/mini', [stock({ input: mini.object({}) })], /use zod 4.2 or later/],
  [
    'a type that JSON lacks',
    [stock({ input: z.object({ at: z.date() }) })],
    /cannot be written as JSON Schema.*Date/,
  ],
  ['an input that is no object', [stock({ input: z.string() })], /must describe an object/],
  ['fields without z.object', [stock({ input: { sku: z.string() } })], /input of stock:count/],
  ['an input that is no schema', [stock({ input: 'sku' })], /must be a zod schema or/],
  [
    'broken JSON Schema',
    [stock({ input: { type: 'object', required: 'sku' } })],
    /not usable as JSON Schema/,
  ],
  [
    'a pattern that cannot be checked',
    [stock({ input: { properties: { sku: { pattern: '\\A(a)\\1' } } } })],
    /neither JavaScript's syntax nor RE2's/,
  ],
])('%s is refused', (_, connectors, message) => {
  expect(() => createToolbox(connectors)).toThrow(
    expect.objectContaining({ code: 'INVALID_CONNECTOR', message: expect.stringMatching(message) }),
  );
});
