import type { Json, JsonObject } from '@pawl/kernel';
import { parseExpression } from 'feelin';

const HYPHENATED = /^\w+(-\w+)+$/;

/** The variables that an expression reads. The names of functions are left out. */
export function namesInFeel(source: string): Set<string> {
  const read = new Set<string>();
  parseExpression(source, {}, undefined).iterate({
    enter({ name: kind, from, to, node: { parent } }) {
      const name = source.slice(from, to).replace(/\s+/g, ' ');
      if (kind === 'VariableName' && parent?.name !== 'FunctionInvocation') read.add(name);
    },
  });
  return read;
}

/**
 * The variables that the library is given. It prefers any name that it knows to an operator or a keyword, so a
 * sender's variable named `amount - excess` or `true` would otherwise change what the expression means.
 */
export function scopeFor(source: string, variables: JsonObject): JsonObject {
  const names = namesInFeel(source);
  const isHyphenatedName = (name: string): boolean =>
    HYPHENATED.test(name) &&
    source.includes(name) &&
    name.split('-').every((part) => !Object.hasOwn(variables, part) && !/^\d/.test(part));
  return Object.fromEntries(
    Object.entries<Json | undefined>(variables).filter(([name]) => names.has(name) || isHyphenatedName(name)),
  );
}
