import type { Json, JsonObject } from '@pawl/kernel';
import type { ValidateFunction } from 'ajv';
import { withBudget } from './budget.ts';
import { describeErrors } from './describe.ts';
import { createEngine, type Draft, type Engine } from './engine.ts';

const STEPS = 5_000_000;
/** Listing every problem takes memory for each, so it gets less. */
const STEPS_TO_LIST = 50_000;

/** One compiled schema. It has engines of its own, so its `$id`s meet no other schema's. */
export class Validator {
  readonly uncheckedPatterns = new Set<string>();
  readonly #draft: Draft;
  readonly #findFirst: ValidateFunction;
  #findAll: ValidateFunction | undefined;

  /** Throws if the schema is not usable. */
  constructor(private readonly schema: JsonObject) {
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

  #compile(allErrors: boolean): ValidateFunction {
    const engine = createEngine(this.#draft, allErrors, this.uncheckedPatterns);
    // With Ajv's `$async`, the answer would be a promise, which reads as "valid".
    return withBudget(STEPS, () => engine.compile({ ...this.schema, $async: false }));
  }
}

const META_SCHEMAS: Record<Draft, string> = {
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
  '07': 'http://json-schema.org/draft-07/schema',
};
const metaEngines: Partial<Record<Draft, Engine>> = {};

/** A schema that names neither draft is read as 2020-12, or as 07 if only that accepts it. */
function draftOf(schema: JsonObject): Draft {
  const named = typeof schema.$schema === 'string' ? schema.$schema : '';
  const draft = /draft-0\d/.test(named) ? '07' : '2020-12';
  const [problem] = problemsAs(draft, schema);
  if (problem === undefined) return draft;
  if (!named.includes('2020-12') && problemsAs('07', schema).length === 0) return '07';
  throw new Error(problem);
}

function problemsAs(draft: Draft, schema: JsonObject): string[] {
  const engine = (metaEngines[draft] ??= createEngine(draft, false));
  return engine.validate(META_SCHEMAS[draft], schema) ? [] : describeErrors(engine.errors ?? []);
}
