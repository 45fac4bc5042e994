import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { describeFlaw, flawsWithin, inspectJson, parseExactJson, parseResultJson } from './exact.ts';

const INEXACT = [
  '9007199254740993',
  '-18446744073709551615',
  '0.1234567890123456789',
  '99999999999999.99',
  '1.0000000000000001',
  '1e999',
  '-1E+400',
  '1e-999',
  '4e-324',
];
const EXACT = [
  '9007199254740992',
  '1.10',
  '1.0',
  '-0.5',
  '6.02e23',
  '1E2',
  '5e-324',
  '0e999',
  '0.30000000000000004',
];

describe('a number that a double would change', () => {
  it.each(INEXACT)('is refused with its digits and its path: %s', (digits) => {
    expect(() => parseExactJson(`{"a": {}, "order lines": [[], "x,y", {"id": ${digits}}]}`)).toThrow(
      `$["order lines"][2].id is ${digits}, which cannot be kept exactly`,
    );
  });

  it.each(INEXACT)('keeps its digits as a string in a result: %s', (digits) => {
    expect(parseResultJson(`[${digits}, 7, "${digits}"]`)).toEqual([digits, 7, digits]);
    expect(parseResultJson(digits)).toBe(digits);
  });
});

describe.each([parseExactJson, parseResultJson].map((parse) => [parse.name, parse]))('%s', (_, parse) => {
  it.each(EXACT)('reads %s as a number', (digits) => {
    expect(parse(`[${digits}]`)).toEqual([Number(digits)]);
  });

  it('reads every spelling of minus zero as the zero that would be stored', () => {
    for (const zero of ['-0', '-0.0', '-0e1', '-0.00E-2']) expect(parse(zero)).toBe(0);
  });

  it('keeps NUL, escaped pairs and a key named __proto__', () => {
    const text = String.raw`{"__proto__":{"a":"\u0000\ud83d\ude00 \\ud83d \\"},"b":"\"1e999"}`;
    expect(JSON.stringify(parse(text))).toBe(JSON.stringify(JSON.parse(text)));
  });

  it('reads whatever JSON.stringify writes', () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        expect(parse(text)).toEqual(JSON.parse(text));
      }),
    );
  });

  it('throws a SyntaxError for text that is not JSON', () => {
    expect(() => parse('{"a": 1e999, "b')).toThrow(SyntaxError);
  });
});

it('refuses a key that is written twice, however it is spelt', () => {
  expect(() => parseExactJson(String.raw`{"a": {"sum": 1, "x": {"sum": 2}, "s\u0075m": 9}}`)).toThrow(
    '$.a.sum is written twice.',
  );
});

it('refuses half of a surrogate pair, and marks it in a result', () => {
  for (const text of [String.raw`{"a": "x\ud83d"}`, '{"a": "x\ud83d"}']) {
    expect(() => parseExactJson(text)).toThrow('$.a holds half of a surrogate pair');
    expect(parseResultJson(text)).toEqual({ a: 'x\ufffd' });
  }
});

it('reads a result of any depth', () => {
  expect(parseResultJson(`${'['.repeat(50_000)}1e999${']'.repeat(50_000)}`)).toHaveLength(1);
});

it('tells which part of an envelope holds a flaw', () => {
  const { value, flaws } = inspectJson('{"calls": [{"id": 1}, {"id": 9007199254740993}]}');
  expect(value).toEqual({ calls: [{ id: 1 }, { id: '9007199254740993' }] });
  expect(flawsWithin(flaws, ['calls', 0])).toEqual([]);
  expect(flawsWithin(flaws, ['calls', 1]).map(describeFlaw)).toEqual([
    '$.id is 9007199254740993, which cannot be kept exactly as a number. Put it in quotes.',
  ]);
});
