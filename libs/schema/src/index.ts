export { formatProblem, type Problem } from './problem.ts';
export { checkSchema, uncheckedPatterns, validate } from './json-schema/validate.ts';
export { mapping } from './yaml/issues.ts';
export { checkFileSize, normalizeSource, readYaml, type Locate, type YamlResult } from './yaml/read.ts';
