import { isJsonObject, type Json } from '@pawl/kernel';
import { _, Ajv, type CodeKeywordDefinition, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { spend } from './budget.ts';
import { addKnownFormats } from './formats.ts';
import { VALIDATING_KEYWORDS } from './keywords.ts';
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
  for (const keyword of VALIDATING_KEYWORDS) meterKeyword(ajv, keyword);
  return ajv;
}

/**
 * A few `$ref`s can multiply the work without end, so the generated code counts what it does.
 * A keyword that is added again runs last, so the order of these calls is the order of the keywords.
 */
function meterKeyword(ajv: Engine, keyword: string): void {
  const definition = ajv.getKeyword(keyword);
  if (typeof definition !== 'object') return;
  const { before, ...unplaced } = definition;
  ajv.removeKeyword(keyword);
  ajv.addKeyword({ ...('code' in unplaced ? withMeter(keyword, unplaced) : unplaced), keyword });
}

function withMeter(keyword: string, definition: CodeKeywordDefinition): CodeKeywordDefinition {
  // A reference that fails copies every error found so far, so it pays for their number.
  const isReference = /ref$/i.test(keyword);
  const code: CodeKeywordDefinition['code'] = (cxt, ruleType) => {
    spend(200);
    const visit = cxt.gen.scopeValue('func', { ref: spendOn });
    const copied = isReference ? _`${cxt.errsCount} / 4` : 0;
    cxt.gen.code(_`${visit}(${cxt.data}, ${breadthOf(cxt.schema)} + ${copied})`);
    definition.code(cxt, ruleType);
  };
  return { ...definition, ...(isReference && { trackErrors: true }), code };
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
