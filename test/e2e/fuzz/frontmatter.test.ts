import { parseSpec } from '@pawl/agent';
import { wellFormed } from '@pawl/kernel';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parse, parseDocument, stringify } from 'yaml';
import {
  expectProblemsIn,
  expectSameJson,
  expectStorable,
  fuzz,
  json,
  mutated,
  soup,
  spliced,
  text,
} from './fuzz.fixture.ts';

const FIELDS = {
  name: 'clerk',
  description: 'Takes returns.',
  provider: 'openai',
  model: 'small',
  baseURL: 'http://127.0.0.1:8000/v1',
  maxIterations: 3,
  maxCost: 0.5,
  allowedToolNamespaces: ['kb', 'shop:pay'],
  approvalWhen: 'args.amount > 10',
  approvers: ['finance'],
  escalateAfterSeconds: 60,
  escalateTo: 'legal',
  subAgents: ['checker@2'],
  outputKey: 'verdict',
  outputSchema: {
    type: 'object',
    properties: { sum: { type: 'number', maximum: 9, default: 1 }, code: { pattern: '^a', enum: ['a'] } },
  },
};

const style = fc.record({
  defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  defaultKeyType: fc.constant('PLAIN'),
  collectionStyle: fc.constantFrom('any', 'flow'),
  indent: fc.constantFrom(2, 4),
});
const saving = fc.record({
  start: fc.constantFrom('', '\uFEFF', '\n \n'),
  fence: fc.constantFrom('---', '--- \t'),
  newline: fc.constantFrom('\n', '\r\n', '\r'),
});
const fileOf = (fields, options = {}) => `---\n${stringify(fields, options)}---\nServe \${customer}.\n`;

fuzz(
  'fields and a body come back as they were written, in any style and however the file is saved',
  { runs: 60 },
  [text, json, text, style, saving],
  (description, constant, words, options, { start, fence, newline }) => {
    const fields = { ...FIELDS, description, outputSchema: { const: constant } };
    const yaml = stringify(fields, options);
    // The library's writer does not round-trip every string.
    const written = parseDocument(yaml);
    fc.pre(written.errors.length === 0 && JSON.stringify(written) === JSON.stringify(fields));
    const body = words.replaceAll('${', () => '\\${');

    const { spec, problems } = parseSpec(
      `${start}${fence}\n${yaml}${fence}\n${body}`.replaceAll('\n', newline),
      {},
    );
    expect(problems).toBeUndefined();
    expect(spec).toMatchObject({ name: 'clerk', description: description.trim(), instruction: body.trim() });
    expectSameJson(spec.outputSchema, fields.outputSchema);
  },
);

const SYNTAX = [
  ...'\n\r\t []{}"\',#|>&*!?%a0',
  '---',
  '...',
  ': ',
  '- ',
  '${',
  '&a ',
  '*a',
  '<<: ',
  '!!',
  '.nan',
  '"\\ud800"',
];

fuzz(
  'a damaged spec has problems inside the file, or is storable and says what its YAML says',
  { runs: 200, outcomes: ['accepted', 'refused'] },
  [
    fc.oneof(
      mutated(FIELDS).map((fields) => fileOf(fields)),
      spliced(fc.constant(fileOf(FIELDS)), soup(SYNTAX, 3)),
    ),
  ],
  (source) => {
    const { spec, problems } = parseSpec(source, {});
    if (problems) {
      expectProblemsIn(source, problems);
      return 'refused';
    }
    expectStorable(spec);
    const yaml = source.replace(/\r\n?/g, '\n').split(/(?<=^|\n)---[^\S\n]*\n/)[1];
    const written = wellFormed(parse(yaml, { stringKeys: true }));
    for (const field of ['name', 'provider', 'maxIterations', 'outputSchema'])
      expectSameJson(spec[field], written[field] ?? undefined);
    expect(spec.maxCost ?? 0).toBe(written.maxCost || 0);
    return 'accepted';
  },
);
