import { RE2JS } from 're2js';
import { excerpt } from '../problem.ts';
import { compileBacktracking } from './backtracking.ts';
import { spend } from './budget.ts';

const MAX_PATTERN_CHARS = 20_000;
/** RE2 and JSON Schema disagree on whether `\s` or `.` matches these characters. */
const DISPUTED_CHARACTER = /[^\S \t\n\f]/;
const DISPUTED_SET = /\\[sS]|(?<!\\)(?:\\\\)*\./;
/** RE2 takes these for something else: a named backreference, an empty class and an escaped surrogate. */
const MISREAD_BY_RE2 = /\\k<|\[\^?\]|\\u[dD][89abAB]/;
/** Without the `u` flag, JavaScript reads these escapes of other dialects as plain letters. */
const FOREIGN_ESCAPE = /(?<!\\)(?:\\\\)*\\[AGhHKpPQRXzZ]/;

type Test = (text: string) => boolean;

export interface Pattern {
  readonly test: Test;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

/** Compiles a schema's pattern, whose every test spends from the budget. Throws for one that cannot be checked. */
export function compilePattern(source: string): Pattern {
  if (source.length > MAX_PATTERN_CHARS) {
    throw new Error(`the pattern ${excerpt(source, 40)} is longer than ${MAX_PATTERN_CHARS} characters`);
  }
  spend(source.length * 200);
  return { test: chooseEngine(source), toString: () => source };
}

/** RE2 takes linear time, so it is used wherever it gives the right answer. */
function chooseEngine(source: string): Test {
  const unicode = attempt(() => compileBacktracking(source, 'u'));
  if (unicode && MISREAD_BY_RE2.test(source)) return unicode;
  const linear = attempt(() => RE2JS.compile(RE2JS.translateRegExp(source)));
  if (!linear) return unicode ?? compileWithoutUnicode(source);

  const size = linear.programSize();
  spend(size * 20);
  const exact = DISPUTED_SET.test(source) ? unicode : undefined;
  return (text) => {
    if (exact && DISPUTED_CHARACTER.test(text)) return exact(text);
    spend(1 + (text.length * Math.min(size, text.length)) / 16);
    return linear.test(text);
  };
}

/** Many patterns escape more than the `u` flag allows, as in `[\w\-\_]`. */
function compileWithoutUnicode(source: string): Test {
  const test = compileBacktracking(source, '');
  if (!FOREIGN_ESCAPE.test(source)) return test;
  throw new Error(`the pattern ${excerpt(source, 80)} is neither JavaScript's syntax nor RE2's`);
}

function attempt<T>(compile: () => T): T | undefined {
  try {
    return compile();
  } catch {
    return undefined;
  }
}
