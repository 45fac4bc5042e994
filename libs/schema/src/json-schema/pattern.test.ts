import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileBacktracking } from './backtracking.ts';
import { checkSchema, validate } from './validate.ts';

it.each([
  [String.raw`^(?!.*\.\.)[a-z./]+$`, 'a/b.c', '../../x'],
  [String.raw`^(?=.*\d)[\w\-\_]+$`, 'a-1', 'a-b'],
  [String.raw`(?<!\.exe)$`, 'a.txt', 'a.exe'],
  [String.raw`^(?<quote>['"]).*\k<quote>$`, '"a"', `"a'`],
  [String.raw`^(?!_)\p{L}.$`, 'é😀', '1😀'],
  [String.raw`^(a|b)\1$`, 'aa', 'ab'],
  ['^[^][a]$', '\na', 'ab'],
  [String.raw`^\uD83D\uDE00$`, '😀', 'a'],
  ['^a{1001}$', 'a'.repeat(1001), 'a'],
  [`^(?:${'ab|'.repeat(1500)}c)$`, 'c', 'd'],
  [String.raw`^\S+$`, 'ab', 'a\u00A0b'],
  [String.raw`^a\sb$`, 'a\u2003b', 'a_b'],
  ['^.+$', 'a b', 'a\rb'],
  ['(?i)^eur$', 'EUR', 'USD'],
])('checks a pattern as it is written (%#)', (pattern, good, bad) => {
  expect(validate({ pattern }, good)).toEqual([]);
  expect(validate({ pattern }, bad)).toEqual([expect.stringContaining('must match pattern')]);
});

it('applies a pattern with a lookahead only to the property names that match it', () => {
  const schema = { patternProperties: { '^(?!x-)': { type: 'number' } } };
  expect(validate(schema, { 'x-note': 'a', sum: 'b' })).toEqual(['/sum: must be number']);
});

it('checks a long text against a lookahead', () => {
  expect(validate({ pattern: '^(?!.*--)(?:[a-z]|-)+$' }, 'ab-'.repeat(10_000))).toEqual([]);
});

it.each(['^(?=a)(a+)+$', '(?=a)(?:){999999999}b'])(
  'refuses a value when %s would take too long',
  (pattern) => {
    expect(validate({ pattern }, `${'a'.repeat(60)}!`)).toEqual([
      'the value cannot be checked: it takes too many steps to check',
    ]);
  },
);

it.each([
  [String.raw`\A(?!x)\w+\z`, "neither JavaScript's syntax nor RE2's"],
  ['a'.repeat(20_001), 'longer than 20000 characters'],
])('refuses a schema whose pattern it cannot check (%#)', (pattern, reason) => {
  expect(checkSchema({ pattern })).toContain(reason);
});

it("backtracks to the same answer as JavaScript's own engine", () => {
  const depth = { maxDepth: 4, depthIdentifier: 'pattern' };
  const { sequence } = fc.letrec((tie) => ({
    atom: fc.oneof(
      depth,
      fc.constantFrom('a', 'b', '.', '[^a]', '\\1', '\\2', '\\W'),
      fc
        .tuple(fc.constantFrom('', '?:'), tie('sequence'), tie('sequence'))
        .map(([k, a, b]) => `(${k}${a}|${b})`),
    ),
    term: fc.oneof(
      depth,
      fc
        .tuple(tie('atom'), fc.constantFrom('', '', '*', '+?', '?', '{2}', '{0,2}?'))
        .map((it) => it.join('')),
      fc.constantFrom('^', '$', '\\b', '\\B'),
      fc.tuple(fc.constantFrom('=', '!', '<=', '<!'), tie('sequence')).map(([k, body]) => `(?${k}${body})`),
    ),
    sequence: fc.array(tie('term'), { maxLength: 3 }).map((terms) => terms.join('')),
  }));
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', ' '), maxLength: 5 }), { minLength: 5 });
  fc.assert(
    fc.property(sequence, texts, (body, samples) => {
      const source = `${body}(a?)(b?)$`;
      const [test, native] = [compileBacktracking(source, 'u'), new RegExp(source, 'u')];
      expect(samples.map(test)).toEqual(samples.map((text) => native.test(text)));
    }),
    { seed: 1, numRuns: 500 },
  );
});
