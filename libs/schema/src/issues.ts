import { isJsonObject, safeParse } from '@pawl/kernel';
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { excerpt, MAX_PROBLEMS } from './problem.ts';

export type Path = readonly PropertyKey[];

export interface Issue {
  readonly path: Path;
  readonly message: string;
}

/** A YAML mapping that refuses other keys. A known key with nothing after its colon counts as absent. */
export function mapping<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  const withoutBlanks = (value: unknown): unknown => {
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value);
    return Object.fromEntries(entries.filter(([key, item]) => item !== null || !Object.hasOwn(shape, key)));
  };
  return z.preprocess(withoutBlanks, z.strictObject(shape));
}

/** Checks `value`, and words each issue for the author of a file. No message repeats a value. */
export function checkShape<T>(
  schema: z.ZodType<T>,
  value: unknown,
  wording = YAML,
): { value: T } | { issues: Issue[] } {
  const result = safeParse(schema, value, { error: (issue) => demandOf(issue, wording) });
  if (result.success) return { value: result.data };
  const issues = result.error.issues.slice(0, MAX_PROBLEMS).flatMap((issue): Issue[] => {
    if (issue.code !== 'unrecognized_keys') {
      return [{ path: issue.path, message: `${wording.name(issue.path)} ${issue.message}` }];
    }
    const messages = issue.message.split('\n');
    return messages.map((message, index) => ({
      path: [...issue.path, issue.keys[index] ?? ''],
      message: `${wording.within(issue.path)}${message}`,
    }));
  });
  return { issues };
}

/** How messages speak of one file format. */
export interface Wording {
  readonly kinds: Readonly<Record<string, string>>;
  name(path: Path): string;
  /** What comes before a sentence about a key of this object. */
  within(path: Path): string;
}

const YAML: Wording = {
  kinds: {
    string: 'text; put it in quotes',
    number: 'a number, without quotes or a unit',
    int: 'a whole number',
    boolean: 'true or false',
    array: 'a list, such as [a, b]',
    object: 'a mapping of "key: value" lines',
    record: 'a mapping of "key: value" lines',
  },
  name: nameOf,
  within: () => '',
};

/** The rest of a sentence that starts with the key's name; for unknown keys, one whole line each. */
function demandOf(issue: z.core.$ZodRawIssue, { kinds }: Wording): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is missing.'
        : `must be ${kinds[issue.expected] ?? issue.expected}.`;
    case 'invalid_value':
      return `must be one of: ${issue.values.map(String).join(', ')}.`;
    case 'invalid_union':
      return Array.isArray(issue.options) ? `must be one of: ${issue.options.join(', ')}.` : undefined;
    case 'invalid_key':
      return 'is not a usable name.';
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'must not be empty.';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${String(issue.minimum)}${unitOf(issue.origin)}.`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'less than'} ${String(issue.maximum)}${unitOf(issue.origin)}.`;
    case 'unrecognized_keys': {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      const keys = issue.keys.slice(0, MAX_PROBLEMS);
      return keys.map((key) => unknownKey(excerpt(key, 60), known)).join('\n');
    }
    default:
      return undefined;
  }
}

function unitOf(origin: string): string {
  if (origin === 'string') return ' characters long';
  return origin === 'array' ? ' items long' : '';
}

function unknownKey(key: string, known: readonly string[]): string {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  const gap = (name: string): number => distance(plain(key), plain(name));
  const [nearest] = known.toSorted((a, b) => gap(a) - gap(b));
  if (nearest !== undefined && gap(nearest) <= Math.max(key.length, nearest.length) / 2) {
    return `Unknown key "${key}". Did you mean "${nearest}"?`;
  }
  return `Unknown key "${key}". The keys here are: ${known.join(', ')}.`;
}

function nameOf(path: Path): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return excerpt(name.replace(/^\./, ''), 100) || 'The YAML';
}
