import type { z } from 'zod';
import { checkShape, type Issue, type Path } from '../issues.ts';
import { excerpt } from '../problem.ts';

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** As JSONPath writes it, such as `$.nodes["to do"].cases[0]`. */
export function jsonPath(path: Path): string {
  const step = (key: PropertyKey): string => {
    if (typeof key === 'number') return `[${key}]`;
    return IDENTIFIER.test(String(key)) ? `.${excerpt(String(key), 60)}` : `["${excerpt(String(key), 60)}"]`;
  };
  return `$${path.map(step).join('')}`;
}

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
