import { RE2JS } from 're2js';
import { spend } from './budget.ts';

const MAX_PATTERN_CHARS = 4096;

export interface Pattern {
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

/**
 * Compiles a schema's pattern for an engine that never backtracks. Gives `undefined` for a valid
 * pattern that the engine cannot run, such as one with a lookahead, and throws for an invalid one.
 */
export function linearPattern(source: string): Pattern | undefined {
  if (source.length > MAX_PATTERN_CHARS) return undefined;
  spend(source.length * 200);
  const compiled = compileLinear(source);
  if (!compiled) return undefined;
  const size = compiled.programSize();
  spend(size * 20);
  return {
    test(text) {
      spend(1 + (text.length * Math.min(size, text.length)) / 16);
      return compiled.test(text);
    },
    toString: () => source,
  };
}

function compileLinear(source: string): RE2JS | undefined {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(source));
  } catch {
    // Never run: it is built only for the error that it throws when the pattern is invalid.
    new RegExp(source);
    return undefined;
  }
}
