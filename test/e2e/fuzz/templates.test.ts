import { checkTemplate, renderTemplate, valueOfTemplate } from '@pawl/expressions';
import fc from 'fast-check';
import { expect } from 'vitest';
import {
  attempt,
  expectClear,
  expectSameJson,
  expectStorable,
  fuzz,
  json,
  key,
  soup,
  spliced,
  text,
} from './fuzz.fixture.ts';

const INPUTS = { n: 7, type: 'gift', list: [1, 'two'], order: { sku: 'a}b' } };
const scope = { inputs: INPUTS, context: {} };
const quoted = (string, mark) => `${mark}${string.replace(/[\\'"]/g, '\\$&').replaceAll('\n', '\\n')}${mark}`;

/** An expression's source, with the value that it must have. */
const { known } = fc.letrec((tie) => ({
  known: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...Object.entries(INPUTS), ['order.sku', 'a}b'], ['n * 0.5', 3.5], ['null', null]),
    fc
      .tuple(text, fc.constantFrom('"', "'", '"""', "'''"))
      .map(([string, mark]) => [quoted(string, mark), string]),
    fc
      .tuple(
        tie('known'),
        fc.constantFrom('(@)', ' @\n', '[@][0]', 'true ? dyn(@) : 0', '{"}": @}["}"]', '// a\n@'),
      )
      .map(([[source, value], around]) => [around.replace('@', () => source), value]),
    fc
      .tuple(key, tie('known'))
      .map(([name, [source, value]]) => [`{"${name}": ${source}}`, { [name]: value }]),
    fc
      .array(tie('known'), { maxLength: 3 })
      .map((items) => [`[${items.map(([source]) => source).join()}]`, items.map(([, value]) => value)]),
  ),
}));

const shown = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

fuzz(
  'a template is its text, with the value of each expression in its place',
  { runs: 300 },
  [fc.array(fc.tuple(text, known), { minLength: 1, maxLength: 3 })],
  (parts) => {
    const template = parts
      .map(([words, [source]]) => `${words.replaceAll('${', () => '\\${')}.\${${source}}`)
      .join('');
    expect(checkTemplate(template)).toEqual([]);
    expect(renderTemplate(template, scope)).toBe(
      parts.map(([words, [, value]]) => `${words}.${shown(value)}`).join(''),
    );
  },
);

fuzz(
  'an input comes through as it is, whatever its name and whatever it holds',
  { runs: 200 },
  [key, json],
  (name, value) => {
    const [template, given] = [`\${inputs["${name}"]}`, { inputs: { [name]: value }, context: {} }];
    expectSameJson(valueOfTemplate(template, given), value);
    expect(renderTemplate(template, given)).toBe(shown(value));
    expect(attempt(() => renderTemplate(template, scope), 'EXPRESSION_ERROR')).toHaveProperty('refusal');
  },
);

const OPERANDS = [
  ...['n', 'type', 'list', 'order', 'absent', 'null', 'true'],
  ...['0', '-1', '1u', '0.0', '1e308', '(1e308 * n)', '(0.0 / 0.0)', '9223372036854775807'],
  ...['""', '"😀"', '"("', '"1h"', '"{}"', '"__proto__"', 'b"\\xff"', '[]', '{}', 'optional.none()'],
  ...['timestamp(0)', 'duration("1s")'],
];
const FORMS = [
  ...['+', '-', '*', '/', '%', '==', '<', '&&', 'in'].map((operator) => `(@ ${operator} @)`),
  ...['size', 'int', 'uint', 'double', 'string', 'bytes', 'type', 'dyn', 'timestamp', 'duration'].map(
    (name) => `${name}(@)`,
  ),
  ...['matches', 'split', 'join', 'substring', 'indexOf', 'contains', 'orValue', 'getHours', 'at'].map(
    (name) => `(@).${name}(@)`,
  ),
  ...[
    '-(@)',
    '(@)[@]',
    '(@)[?@]',
    '{@: @}',
    '[@, @]',
    '(@).constructor',
    '(@).?sku',
    'has((@).__proto__)',
    '(@).map(x, @)',
    'bytes(@).json()',
  ],
];
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof({ maxDepth: 2 }, fc.constantFrom(...OPERANDS), {
    weight: 4,
    arbitrary: fc
      .tuple(fc.constantFrom(...FORMS), tie('expression'), tie('expression'))
      .map(([form, ...operands]) => form.replaceAll('@', () => operands.shift())),
  }),
}));
const template = fc.noBias(expression).map((source) => `\${${source}}`);

fuzz(
  'any template has a storable value or a clear error, and what the check refuses never renders',
  { runs: 1000, outcomes: ['rendered', 'failed', 'refused'] },
  [fc.oneof(template, spliced(template, soup([...'{}()"\'\\\n.r', '${', '//', '"""'], 2)))],
  (source) => {
    const problems = checkTemplate(source);
    for (const { offset, message } of problems) {
      expect(source.slice(offset, offset + 2)).toBe('${');
      expectClear(message);
    }
    const { value, refusal } = attempt(() => valueOfTemplate(source, scope), 'EXPRESSION_ERROR');
    if (refusal) return problems.length > 0 ? 'refused' : 'failed';
    expect(problems).toEqual([]);
    if (source.isWellFormed()) expectStorable(value);
    expect(renderTemplate(source, scope).trim()).toBe(shown(value).trim());
    return 'rendered';
  },
);
