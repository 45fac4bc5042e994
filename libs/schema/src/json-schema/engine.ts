import { isJsonObject, type Json } from '@pawl/kernel';
import { _, Ajv, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { spend } from './budget.ts';
import { addKnownFormats } from './formats.ts';
import { isMultipleOf } from './multiple-of.ts';
import { compilePattern, type Pattern } from './pattern.ts';

const DRAFTS = { '2020-12': Ajv2020, '2019-09': Ajv2019, '07': Ajv };
export type Draft = keyof typeof DRAFTS;
export type Engine = Ajv | Ajv2019 | Ajv2020;

const OPTIONS: Options = {
  // Schemas from other tools carry keywords and formats of their own.
  strict: false,
  logger: false,
  validateSchema: false,
  ownProperties: true,
  inlineRefs: false,
};

/** An Ajv whose every keyword spends from the budget. */
export function createEngine(draft: Draft, allErrors: boolean): Engine {
  const patterns = new Map<string, Pattern>();
  const regExp = (source: string): Pattern => {
    const pattern = patterns.get(source) ?? compilePattern(source);
    patterns.set(source, pattern);
    return pattern;
  };
  const code = { optimize: false, regExp: Object.assign(regExp, { code: 'compilePattern' }) };
  const ajv = new DRAFTS[draft]({ ...OPTIONS, allErrors, code });
  addKnownFormats(ajv);
  ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    errors: false,
    error: { message: ({ schema }) => `must be multiple of ${String(schema)}` },
    validate(divisor: number, value: number) {
      spend(10);
      return isMultipleOf(divisor, value);
    },
  });
  // The stock `uniqueItems` compares every pair of items.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must NOT have duplicate items' },
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map(canonical)).size === items.length,
  });
  // Ajv refuses `id`, which older schemas use as a label.
  ajv.removeKeyword('id');
  for (const keyword of Object.keys(ajv.RULES.all)) meterKeyword(ajv, keyword);
  return ajv;
}

/** A few `$ref`s can multiply the work without end, so the generated code counts what it does. */
function meterKeyword(ajv: Engine, keyword: string): void {
  const definition = ajv.getKeyword(keyword);
  if (typeof definition !== 'object' || !('code' in definition)) return;
  const { code } = definition;
  definition.code = (cxt, ruleType) => {
    spend(200);
    const visit = cxt.gen.scopeValue('func', { ref: spendOn });
    // A reference that fails copies every error found so far, which the generated code counts in `errors`.
    const copied = /ref$/i.test(keyword) ? _`errors / 4` : 0;
    cxt.gen.code(_`${visit}(${cxt.data}, ${breadthOf(cxt.schema)} + ${copied})`);
    code(cxt, ruleType);
  };
}

function spendOn(data: unknown, extra: number): void {
  spend(1 + (extra + breadthOf(data)) / 4);
}

function breadthOf(value: unknown): number {
  if (typeof value === 'string') return value.length / 8;
  if (Array.isArray(value)) return value.length;
  return isJsonObject(value) ? Object.keys(value).length : 0;
}

function canonical(value: Json): string {
  return JSON.stringify(value, (_key, part: unknown) => {
    spend(4 + breadthOf(part));
    if (!isJsonObject(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
