import type { JsonObject } from '@pawl/kernel';
import { distance } from 'fastest-levenshtein';
import { FIELD_NAMES } from './fields.ts';

/** The Agent Skills specification's keys, beside `name` and `description`. */
const STANDARD = ['license', 'compatibility', 'metadata', 'allowed-tools'];

/** Keys that other products write, and that an agent's author cannot take for a grant or a safeguard. */
const HARMLESS = [
  'agent',
  'argument-hint',
  'arguments',
  'author',
  'category',
  'color',
  'context',
  'dependencies',
  'disable-model-invocation',
  'homepage',
  'keywords',
  'module',
  'repository',
  'tags',
  'title',
  'triggers',
  'user-invocable',
  'version',
  'when_to_use',
];

const MODEL_ALIASES = ['sonnet', 'opus', 'haiku', 'inherit'];

const plain = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');

/** The fields that only an agent has. */
const AGENT_FIELDS = FIELD_NAMES.filter((key) => !['name', 'description', ...STANDARD].includes(key)).map(
  plain,
);

/** Whether this is another product's word for a class of models. */
export function isModelAlias(model: unknown): boolean {
  return MODEL_ALIASES.some((alias) => alias === model);
}

/** A skill describes itself, and has none of an agent's fields, not even a misspelt one. */
export function isSkill(written: JsonObject): boolean {
  const keys = Object.keys(written);
  const isForeign = (key: string): boolean => STANDARD.includes(key) || HARMLESS.includes(key);
  // Other products have a `model` too.
  const isForeignModel = isModelAlias(written.model) || keys.some(isForeign);
  return (
    typeof written.description === 'string' &&
    keys.every((key) => (key === 'model' ? isForeignModel : isForeign(key) || !resemblesAgentField(key)))
  );
}

/** The keys that are passed over. A skill may have any, and an agent's spec only the harmless ones. */
export function ignoredKeys(written: JsonObject, inSkill: boolean): string[] {
  return Object.keys(written).filter((key) =>
    inSkill ? !FIELD_NAMES.includes(key) : HARMLESS.includes(key),
  );
}

function resemblesAgentField(key: string): boolean {
  const written = plain(key);
  return AGENT_FIELDS.some((field) => {
    const allowed = field.length < 5 ? 1 : Math.max(2, field.length / 4);
    return Math.abs(field.length - written.length) <= allowed && distance(field, written) <= allowed;
  });
}
