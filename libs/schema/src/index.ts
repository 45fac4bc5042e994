export { formatProblem, MAX_PROBLEMS, type Problem } from './problem.ts';
export { checkSchema, unknownKeywords, validate, validateArguments } from './json-schema/validate.ts';
export { schemaToCheck } from './json-schema/schema-to-check.ts';
export { subschemasOf } from './json-schema/subschemas.ts';
export { HEADER_NAME, headersSchema } from './headers.ts';
export { mapping, type Issue, type Path } from './issues.ts';
export { readJson } from './json/read.ts';
export { jsonPath } from './json/path.ts';
export { jsonIssues } from './json/shape.ts';
export { checkFileSize, normalizeSource, readYaml } from './yaml/read.ts';
export { parseAnswer } from './json/answer.ts';
export { withPasteTraces } from './pasted.ts';
export {
  describeFlaw,
  flawsWithin,
  InexactJsonError,
  inspectJson,
  parseExactJson,
  parseResultJson,
  type JsonFlaw,
} from './json/exact.ts';
export { describeInexactNumber, isExactNumber } from './json/numbers.ts';
export { holdsTooManyValues, measureJson, parseTopLevel, TOO_MANY_VALUES } from './json/measure.ts';
