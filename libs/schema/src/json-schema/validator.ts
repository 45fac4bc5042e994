import { type Json, type JsonObject } from '@pawl/kernel';
import type { ValidateFunction } from 'ajv';
import { withBudget } from './budget.ts';
import { describeErrors } from './describe.ts';
import { createEngine, type Draft, type Engine } from './engine.ts';
import { isKnownFormat } from './formats.ts';
import { isKnownKeyword } from './keywords.ts';
import { subschemasOf } from './subschemas.ts';
import { upgradeSchema } from './upgrade.ts';

const STEPS = 5_000_000;
/** Listing every problem takes memory for each, so it gets less. */
const STEPS_TO_LIST = 50_000;

/** One compiled schema. It has engines of its so its `$id`s meet no other schema's. */
export class Validator {
  readonly #draft: Draft;
  readonly #findFirst: ValidateFunction;
  #findAll: ValidateFunction | undefined;

  /** Takes the schema for its and changes it. Throws if it is not usable. */
  constructor(private readonly schema: JsonObject) {
    upgradeSchema(schema);
    assertWellFormed(schema);
    this.#draft = draftOf(schema);
    this.#findFirst = this.#compile(false);
  }

  /** Throws if the value cannot be checked within the budget. */
  problemsOf(value: Json): string[] {
    if (withBudget(STEPS, () => this.#findFirst(value))) return [];
    try {
      const findAll = (this.#findAll ??= this.#compile(true));
      withBudget(STEPS_TO_LIST, () => findAll(value));
      return describeErrors(findAll.errors ?? []);
    } catch {
      return describeErrors(this.#findFirst.errors ?? []);
    }
  }

  /** The keywords and formats that no draft defines, such as `maxLenght` and `format: sku`. */
  unknownKeywords(): string[] {
    const found = [...subschemasOf(this.schema)].flatMap(({ format, ...rest }) => [
      ...Object.keys(rest).filter((keyword) => !isKnownKeyword(keyword)),
      ...(typeof format === 'string' && !isKnownFormat(format) ? [`format: ${format}`] : []),
    ]);
    return [...new Set(found)];
  }

  #compile(allErrors: boolean): ValidateFunction {
    const engine = createEngine(this.#draft, allErrors);
    // With Ajv's `$async`, the answer would be a promise, which reads as "valid".
    return withBudget(STEPS, () => engine.compile({ ...this.schema, $async: false }));
  }
}

const META_SCHEMAS = {
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
  '07': 'http://json-schema.org/draft-07/schema',
};
type MetaDraft = keyof typeof META_SCHEMAS;
const metaEngines: Partial<Record<MetaDraft, Engine>> = {};

function metaEngine(draft: MetaDraft): Engine {
  return (metaEngines[draft] ??= createEngine(draft, false));
}

/** A schema must fit draft 2020-12, or else draft 07 unless it names 2020-12. */
function assertWellFormed(schema: JsonObject): void {
  const named = typeof schema.$schema === 'string' ? schema.$schema : '';
  const [problem] = problemsAs(/draft-0\d/.test(named) ? '07' : '2020-12', schema);
  if (problem === undefined) return;
  if (named.includes('2020-12') || problemsAs('07', schema).length > 0) throw new Error(problem);
}

function problemsAs(draft: MetaDraft, schema: JsonObject): string[] {
  const engine = metaEngine(draft);
  return engine.validate(META_SCHEMAS[draft], schema) ? [] : describeErrors(engine.errors ?? []);
}

/**
 * The newest draft that reads the schema's tuples. Generators mix the keywords of several drafts whichever
 * they name, and an older engine would skip the newer ones.
 */
function draftOf(schema: JsonObject): Draft {
  const parts = [...subschemasOf(schema)];
  if (!parts.some(({ items }) => Array.isArray(items))) return '2020-12';
  if (!parts.some(({ prefixItems }) => prefixItems)) return '2019-09';
  throw new Error('it has both prefixItems and a list as items; write every tuple with prefixItems');
}
