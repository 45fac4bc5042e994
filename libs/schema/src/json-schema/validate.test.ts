import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { checkSchema, validate } from './validate.ts';

const range = (length) => Array.from({ length }, (_, index) => index);

describe('validate', () => {
  it('lists each problem with its path and what would mend it', () => {
    const line = { properties: { unit: { enum: ['kg', 'l'] } }, additionalProperties: false };
    const schema = { required: ['id'], properties: { lines: { items: line } } };
    expect(validate(schema, { lines: [{ unit: 'm', size: 1 }] })).toEqual([
      "(root): must have required property 'id'",
      "/lines/0: must NOT have the property 'size'",
      '/lines/0/unit: must be one of ["kg","l"]',
    ]);
  });

  it.each(['draft-7', 'draft-2020-12'])("checks zod's %s schemas", (target) => {
    const shape = {
      to: z.email(),
      host: z.hostname(),
      at: z.iso.datetime(),
      pair: z.tuple([z.string(), z.int()]),
    };
    const schema = z.toJSONSchema(z.object(shape), { target });
    const value = { to: 'a@example.com', host: 'example.com', at: '2030-01-01T00:00:00Z', pair: ['a', 1] };
    expect(validate(schema, value)).toEqual([]);
    for (const wrong of [{ to: 'a' }, { host: 'a b' }, { at: 'noon' }, { pair: ['a', 'b'] }]) {
      expect(validate(schema, { ...value, ...wrong })[0]).toContain(`/${Object.keys(wrong)[0]}`);
    }
  });

  it('reads a schema that names no draft as whichever fits', () => {
    expect(validate({ items: [{ type: 'string' }] }, [1])).toEqual(['/0: must be string']);
    expect(validate({ prefixItems: [{ type: 'string' }] }, [1])).toEqual(['/0: must be string']);
  });

  it('keeps two schemas with one $id apart', () => {
    expect(validate({ $id: 'urn:pawl:a', type: 'string' }, 'a')).toEqual([]);
    expect(validate({ $id: 'urn:pawl:a', type: 'number' }, 'a')).toEqual(['(root): must be number']);
  });

  it('keeps two patterns apart', () => {
    const schema = { properties: { a: { pattern: '^a$' }, b: { pattern: '^\\u0062$' } } };
    expect(validate(schema, { a: 'a', b: 'b' })).toEqual([]);
  });

  it.each([
    ['an inherited property', { required: ['constructor'] }, {}],
    ['an $async schema', { $async: true, type: 'string' }, 1],
    [
      'items that differ only in key order',
      { uniqueItems: true },
      JSON.parse('[{"a":1,"b":2},{"b":2,"a":1}]'),
    ],
    ['a pattern that would backtrack for ever', { pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`],
    ['a schema that is only a $ref to itself', { $ref: '#' }, 1],
    ['a value past the limit on nesting', {}, JSON.parse('['.repeat(100) + ']'.repeat(100))],
  ])('finds one problem with %s', (_, schema, value) => {
    expect(validate(schema, value)).toHaveLength(1);
  });

  it('takes a price as a multiple of a cent', () => {
    expect(validate({ multipleOf: 0.01 }, 19.99)).toEqual([]);
  });

  it('checks a long list of unique objects', () => {
    const schema = { uniqueItems: true, items: { properties: { id: { type: 'integer' } } } };
    expect(
      validate(
        schema,
        range(100_000).map((id) => ({ id })),
      ),
    ).toEqual([]);
  });

  it('gives up on references that multiply the work', () => {
    const twice = (n) => ({ allOf: [{ $ref: `#/$defs/${n + 1}` }, { $ref: `#/$defs/${n + 1}` }] });
    const $defs = { ...range(50).map(twice), 50: { type: 'number' } };
    expect(validate({ $defs, $ref: '#/$defs/0' }, 1)[0]).toContain('too many steps');
  });

  it('gives up on a reference that fails for every item of a long list', () => {
    const schema = { contains: { $ref: '#/$defs/text' }, $defs: { text: { type: 'string' } } };
    expect(validate(schema, range(200_000))[0]).toContain('too many steps');
  });

  it('bounds the number and the length of problems', () => {
    const value = Object.fromEntries(range(50).map((n) => [`${n}`.padEnd(1000, 'x'), 1]));
    const problems = validate({ additionalProperties: { type: 'string' } }, value);
    expect(problems).toHaveLength(11);
    for (const problem of problems) expect(problem.length).toBeLessThan(310);
  });

  it('gives the first problem of a value that has too many to list', () => {
    expect(validate({ items: { type: 'string' } }, range(500_000))).toEqual(['/0: must be string']);
  });
});

describe('checkSchema', () => {
  it('accepts keywords and formats that it does not know', () => {
    expect(checkSchema({ id: 'a', type: 'string', format: 'sku', 'x-order': 1 })).toBeUndefined();
  });

  it.each([
    [{ properties: { a: { type: 'text' } } }, '/properties/a/type: must be one of'],
    [{ $ref: 'https://example.com/other.json' }, "can't resolve reference"],
    [{ pattern: '(' }, 'Invalid regular expression'],
    [range(100).reduce((not) => ({ not }), {}), 'nests deeper than 64'],
  ])('says why a schema is not usable (%#)', (schema, reason) => {
    expect(checkSchema(schema)).toContain(reason);
    expect(validate(schema, 1)[0]).toContain(reason);
  });
});
