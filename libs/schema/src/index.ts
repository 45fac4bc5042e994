export { formatProblem, type Problem } from './problem.ts';
export { checkSchema, uncheckedPatterns, validate } from './json-schema/validate.ts';
