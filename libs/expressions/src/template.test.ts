import { PawlError } from '@pawl/kernel';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkTemplate, renderTemplate } from './index.ts';

const render = (template, inputs = {}, context = {}) => renderTemplate(template, { inputs, context });
const range = (length) => Array.from({ length }, (_, index) => index);

describe('renderTemplate', () => {
  it('reads an input by its bare name and through inputs, beside the context', () => {
    expect(render('${city}, ${inputs.city}, ${context.tenant}', { city: 'Oslo' }, { tenant: 't1' })).toBe(
      'Oslo, Oslo, t1',
    );
  });

  it('lets no input stand in for context or inputs', () => {
    const inputs = { context: { tenant: 'forged' }, inputs: 'x' };
    expect(
      render('${context.tenant} ${inputs.context.tenant} ${inputs.inputs}', inputs, { tenant: 't1' }),
    ).toBe('t1 forged x');
  });

  it.each([
    ['${count + 1 > limit}', { count: 3, limit: 3 }, 'true'],
    ['${price * 1.5} ${rate * 2}', { price: 10, rate: 0.25 }, '15 0.5'],
    ['${order}', { order: { id: 7, tags: ['a', null], sum: 1.5 } }, '{"id":7,"tags":["a",null],"sum":1.5}'],
    ['${9007199254740993}', {}, '9007199254740993'],
    ['${ {"a": {"b": "}"}}.a.b }', {}, '}'],
    ['${"\\"}" + \'{\'}', {}, '"}{'],
    ["${'''it's\n}'''}", {}, "it's\n}"],
    ['${items.filter(i, i > 1).map(i, i * 2)}', { items: [1, 2, 3] }, '[4,6]'],
    ['${has(inputs.tone) ? tone : "plain"} ${inputs.?tone.orValue("plain")}', {}, 'plain plain'],
    ['${timestamp("2030-01-01T00:00:00Z") + duration("90m")}', {}, '2030-01-01T01:30:00.000Z'],
    ['${id.matches("^(?i)ab[0-9]+$")}', { id: 'AB12' }, 'true'],
    ['${type + "!"} ${list.map(map, map + 1)}', { type: 'refund', list: [1] }, 'refund! [2]'],
    ['${({}).size() + ({"a": (type)}).a} ${ {1: {}}[1] }', { type: 2 }, '2 {}'],
    ['${bytes(text).json()}', { text: '{"a": 1}' }, '{"a":1}'],
    ['${type(n) == int}', { n: 1 }, 'true'],
    ['\\${HOME} costs $5 {each}', {}, '${HOME} costs $5 {each}'],
  ])('renders %s', (template, inputs, expected) => {
    expect(render(template, inputs)).toBe(expected);
  });

  it('never expands a value again', () => {
    expect(render('${a}', { a: '${b} \\${b} $&', b: 'no' })).toBe('${b} \\${b} $&');
  });

  it('treats __proto__ and constructor as data', () => {
    const inputs = JSON.parse('{"constructor":"c","o":{"__proto__":{"x":1},"constructor":2}}');
    expect(render('${constructor} ${o} ${o["__proto__"].x} ${ {"constructor": 1} }', inputs)).toBe(
      'c {"__proto__":{"x":1},"constructor":2} 1 {"constructor":1}',
    );
  });

  it.each(['customer', 'toString', 'constructor', 'type'])('names the missing input %s', (name) => {
    expect(() => render(`Hi \${${name} + "!"}`)).toThrow(
      `\${${name} + "!"} failed: the input "${name}" is missing`,
    );
  });

  it('refuses a value that has no JSON form', () => {
    expect(() => render('${1.0 / 0.0}')).toThrow('no JSON form');
  });

  it('refuses a map as a key, however deeply it would nest', () => {
    expect(() => render(`\${[1]${'.map(x, {x: x})'.repeat(60)} == []}`)).toThrow("a map's key must be");
  });

  it('matches a pattern that would make a backtracking engine hang', () => {
    expect(render('${text.matches("^(a+)+$")}', { text: `${'a'.repeat(5000)}!` })).toBe('false');
  });

  it('does linear work on a large input', () => {
    const template = '${items.filter(i, items[i] < size(items)).size()}';
    expect(render(template, { items: range(50_000) })).toBe('50000');
  });

  const doubled = (double) => range(40).reduce((inner) => `cel.bind(s, ${double}, ${inner})`, 's');
  it.each([
    ['nested loops', 'n.map(a, n.map(b, n.map(c, 1))).size()'],
    ['loops whose errors are absorbed', 'n.exists(a, n.exists(b, n.exists(c, nothing))) || true'],
    ['a string that doubles', doubled('s + s')],
    ['a list that holds itself twice', doubled('[s, s]')],
    ['a join with a long separator', 'n.map(i, "").join(s)'],
    ['a slow search', 's.lastIndexOf(s.substring(500000) + "x")'],
    ['a long duration', 'duration(s)'],
    ['a huge pattern', '"a".matches(s)'],
  ])('refuses %s as too costly', (_, source) => {
    expect(() => render(`\${${source}}`, { n: range(2000), s: '1'.repeat(1_000_000) })).toThrow('too costly');
  });

  it('refuses a text past the limit on size', () => {
    expect(() => render('${s}'.repeat(20), { s: 'x'.repeat(1_000_000) })).toThrow('longer than');
  });
});

describe('checkTemplate', () => {
  it('accepts inputs that it cannot know yet', () => {
    expect(checkTemplate('${a.b[0] + c} \\${not cel')).toEqual([]);
  });

  it('reports each bad expression where it opens, with the way to escape it', () => {
    const problems = checkTemplate('a ${DIR:-/tmp} ${} ${shout(x)} ${open');
    expect(problems.map(({ offset }) => offset)).toEqual([2, 15, 19, 31]);
    for (const { message } of problems) expect(message).toContain('write \\${');
  });

  it('says how to reach an input whose name is reserved', () => {
    expect(checkTemplate('${namespace}')[0].message).toContain('inputs["namespace"]');
  });

  it('stops after twenty problems', () => {
    expect(checkTemplate('${'.repeat(500_000))).toHaveLength(20);
  });
});

describe('any template', () => {
  const pieces = [
    '${',
    '${',
    '}',
    '}',
    '{',
    '\\',
    '$',
    '"',
    "'",
    '"""',
    'a',
    '1',
    '+',
    '.',
    '(',
    ')',
    '\n',
    '//',
  ];
  const templates = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 });

  it('renders or fails with a PawlError, and fails whenever the check does', () => {
    const property = fc.property(templates, (template) => {
      const problems = checkTemplate(template);
      for (const { offset } of problems) expect(template.startsWith('${', offset)).toBe(true);
      try {
        render(template, { a: 1 });
      } catch (error) {
        expect(error).toBeInstanceOf(PawlError);
        return;
      }
      expect(problems).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('comes back unchanged once escaped, or quoted inside an expression', () => {
    const property = fc.property(templates, (text) => {
      expect(render(text.split('${').join('\\${'))).toBe(text);
      expect(render(`\${${JSON.stringify(text)}}`)).toBe(text);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});
