import type { z } from 'zod';
import { checkShape, type Issue, type Path } from '../issues.ts';
import { jsonPath } from './path.ts';

const KINDS = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'an array',
  object: 'an object',
  record: 'an object',
};

/** What is wrong with the value that a document has at `at`. Each message begins with the path of the fault. */
export function jsonIssues(schema: z.ZodType, value: unknown, at: Path = []): Issue[] {
  const name = (path: Path): string => jsonPath([...at, ...path]);
  const checked = checkShape(schema, value, { kinds: KINDS, name, within: (path) => `${name(path)}: ` });
  return 'issues' in checked
    ? checked.issues.map((issue) => ({ ...issue, path: [...at, ...issue.path] }))
    : [];
}
