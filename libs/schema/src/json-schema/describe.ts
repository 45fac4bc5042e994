import type { DefinedError, ErrorObject } from 'ajv';
import { excerpt } from '../problem.ts';

const MAX_LISTED = 10;

/** One short line for each error, such as `/items/0/sku: must be string`. */
export function describeErrors(errors: readonly ErrorObject[]): string[] {
  const lines = new Set<string>();
  for (const error of errors) {
    const line = `${excerpt(error.instancePath || '(root)', 100)}: ${excerpt(demandOf(error as DefinedError), 200)}`;
    if (lines.add(line).size > MAX_LISTED) return [...[...lines].slice(0, MAX_LISTED), 'and more problems'];
  }
  return [...lines];
}

/** Ajv's own words, except where they leave out what the reader needs to mend the value. */
function demandOf(error: DefinedError): string {
  switch (error.keyword) {
    case 'additionalProperties':
      return `must NOT have the property '${error.params.additionalProperty}'`;
    case 'unevaluatedProperties':
      return `must NOT have the property '${error.params.unevaluatedProperty}'`;
    case 'enum':
      return `must be one of ${JSON.stringify(error.params.allowedValues)}`;
    case 'const':
      return `must be ${JSON.stringify(error.params.allowedValue)}`;
    default:
      return error.message ?? `must satisfy ${error.keyword}`;
  }
}
