import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { formatProblem, mapping, readYaml } from '../index.ts';

const schema = mapping({
  title: z.string().optional(),
  limits: mapping({ retries: z.int().min(1) }).optional(),
  tags: z.array(z.string()).optional(),
  extra: z.unknown().optional(),
});
const problemsOf = (source) => readYaml(source, schema).problems?.map((it) => formatProblem('f.yaml', it));
const lines = (length, line) => Array.from({ length }, (_, index) => line(index)).join('\n');

describe('readYaml', () => {
  it('gives the value, and where each part of it is written', () => {
    const { value, locate } = readYaml('title: &t no\ntags:\n  - a\n  - *t\n', schema);
    expect(value).toEqual({ title: 'no', tags: ['a', 'no'] });
    expect(locate(['tags', 1])).toEqual({ line: 4, column: 5 });
  });

  it.each(['', '# nothing yet\n', 'tags:\n#  - a\n'])('reads %j as an empty mapping', (source) => {
    expect(readYaml(source, schema).value).toEqual({});
  });

  it.each(['\r\n', '\r'])('reads a byte order mark and %j line endings', (end) => {
    expect(readYaml(`\uFEFFtitle: |${end}  a${end}  b${end}`, schema).value).toEqual({ title: 'a\nb\n' });
  });

  it.each(['.inf', '.nan', '12e345'])('refuses %s, which JSON would store as null', (number) => {
    expect(problemsOf(`extra:\n  a: ${number}`)).toEqual([expect.stringMatching(/^f.yaml:2:3.*not finite/)]);
  });

  it.each(['1190345512876543211', '007', '0.12345678901234567890', '0x52908400098527886E', '2030-01-31'])(
    'keeps %s as the text that was typed',
    (typed) => {
      expect(readYaml(`title: ${typed}\nextra: { a: [${typed}] }`, schema).value).toEqual({
        title: typed,
        extra: { a: [typed] },
      });
    },
  );

  it('reads as numbers those that lose nothing, and the bound of a schema', () => {
    const { value } = readYaml(
      'extra: { a: [3.10, 1e3, .5, -.5, +5., 0x1F, 0], maximum: 9223372036854775807 }',
      schema,
    );
    expect(value.extra).toEqual({ a: [3.1, 1000, 0.5, -0.5, 5, 31, 0], maximum: 2 ** 63 });
  });

  it('refuses an escaped half of a surrogate pair', () => {
    expect(problemsOf('title: "a\\ud800"')).toEqual([expect.stringMatching(/^f.yaml:1:8.*surrogate pair/)]);
  });

  it('reports every problem in the order of the file', () => {
    expect(problemsOf('titel:\ntags: a\nlimits:\n  retries: 0\n  zzz: 1\n')).toEqual([
      'f.yaml:1:1: Unknown key "titel". Did you mean "title"?',
      'f.yaml:2:1: tags must be a list, such as [a, b].',
      'f.yaml:4:3: limits.retries must be at least 1.',
      'f.yaml:5:3: Unknown key "zzz". The keys here are: retries.',
    ]);
  });

  it.each([
    ['a duplicate key', 'title: a\n"title": b', '2:1: The key "title" is given twice'],
    ['a colon in a value', 'title: Use when: asked', 'put it in quotes'],
    ['a no-break space', 'title: a\ntags:\u00A0[]\nextra: 1', '2:1: This line holds a no-break space'],
    ['a flood of tokens', ']'.repeat(1_000_000), 'more than 100000 tokens'],
    ['a tab', 'limits:\n\tretries: 1', '2:1: YAML is indented with spaces'],
    ['a second document', 'title: a\n---\ntitle: b', '2:1: A second YAML document'],
    ['a tag', 'title: !!binary aGk=', 'YAML tag'],
    ['an alias without an anchor', 'title: *bold*', 'put it in quotes'],
    ['an alias inside its own anchor', 'extra: &a [*a]', 'earlier, closed anchor'],
    ['a key named __proto__', '__proto__: { title: a }', 'Unknown key "__proto__"'],
    ['a list', '- a', 'The YAML must be a mapping'],
    ['deep flow nesting', `extra: ${'['.repeat(500_000)}`, 'deeper than 64'],
    ['deep block nesting', '- '.repeat(400_000), 'deeper than 64'],
    [
      'nesting through aliases',
      lines(80, (n) => `k${n}: &k${n} [${n ? `*k${n - 1}` : ''}]`),
      'deeper than 64',
    ],
    [
      'an alias bomb',
      lines(45, (n) => `k${n}: &k${n} [${n ? `*k${n - 1}, *k${n - 1}` : ''}]`),
      'Aliases repeat',
    ],
    ['a flood of aliases', `title: &a a\ntags: [${'*a,'.repeat(101)}]`, 'more than 100 aliases'],
    ['a file past the limit in bytes', `title: ${'é'.repeat(600_000)}`, 'larger than 1048576 bytes'],
  ])('refuses %s', (_, source, message) => {
    expect(problemsOf(source)).toEqual([expect.stringContaining(message)]);
  });

  it('accepts nesting up to the limit', () => {
    expect(problemsOf(`extra: ${'['.repeat(63)}a${']'.repeat(63)}`)).toBeUndefined();
  });

  it('lists at most twenty problems', () => {
    expect(problemsOf(lines(100, (n) => `k${n}: 1`))).toHaveLength(20);
  });

  it('spells out control characters, so that a key cannot drive a terminal', () => {
    expect(problemsOf('"\\e[2J\\n": 1')[0]).toContain('"\\u{1b}[2J\\u{a}"');
  });

  it('answers any text with a value or with problems', () => {
    const pieces = [
      'title',
      'extra',
      ': ',
      '\n',
      '  ',
      '- ',
      '? ',
      '&a ',
      '*a',
      '!',
      '<<',
      '---',
      '%YAML 1.1',
    ];
    const unit = fc.constantFrom(...pieces, ...'[]{},"\'|>#\t\0');
    const property = fc.property(fc.string({ unit, maxLength: 16 }), (source) => {
      const result = readYaml(source, schema);
      expect(result.ok || result.problems.length > 0).toBe(true);
    });
    fc.assert(property, { seed: 3, numRuns: 3000 });
  });
});
