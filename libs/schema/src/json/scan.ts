import { closingQuote } from './measure.ts';
import { isExactNumber } from './numbers.ts';

/** A part of JSON text that `JSON.parse` changes or drops in silence, or that is not Unicode. */
export interface Finding {
  readonly kind: 'inexact-number' | 'negative-zero' | 'lone-surrogate' | 'repeated-key';
  /** Where its token starts and ends in the text. */
  readonly start: number;
  readonly end: number;
  /** The keys and indexes that lead to it. The scan reuses this array, so copy it to keep it. */
  readonly path: readonly (string | number)[];
}

const NUMBER = /[\d.eE+-]+/y;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;
/** A double holds any 15 digits, so a shorter number without an exponent needs no closer look. */
const SURELY_EXACT = /^(?!-0)[\d.-]{1,15}$/;

/** Walks text that `JSON.parse` has accepted, in one pass and without recursion. */
export function* scanJson(text: string): Generator<Finding> {
  const mayHoldSurrogate = SURROGATE_ESCAPE.test(text) || !text.isWellFormed();
  const path: (string | number)[] = [];
  const keysOfOpenObjects: Set<string>[] = [];
  let expectsKey = false;

  for (let start = 0, end = 1; start < text.length; start = end++) {
    const char = text.charAt(start);
    if (char === '"') {
      end = closingQuote(text, start) + 1;
      if (!expectsKey && !mayHoldSurrogate) continue;
      const string = readString(text, start, end);
      if (expectsKey) {
        expectsKey = false;
        path[path.length - 1] = string;
        const keys = keysOfOpenObjects.at(-1);
        if (keys?.has(string)) yield { kind: 'repeated-key', start, end, path };
        keys?.add(string);
      }
      if (mayHoldSurrogate && !string.isWellFormed()) yield { kind: 'lone-surrogate', start, end, path };
    } else if (char === ',') {
      const step = path.at(-1);
      if (typeof step === 'number') path[path.length - 1] = step + 1;
      else expectsKey = true;
    } else if (char === '{') {
      path.push('');
      keysOfOpenObjects.push(new Set());
      expectsKey = true;
    } else if (char === '[') {
      path.push(0);
    } else if (char === '}' || char === ']') {
      if (typeof path.pop() === 'string') keysOfOpenObjects.pop();
      expectsKey = false;
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      NUMBER.lastIndex = start;
      NUMBER.test(text);
      end = NUMBER.lastIndex;
      const digits = text.slice(start, end);
      if (SURELY_EXACT.test(digits)) continue;
      if (!isExactNumber(digits)) yield { kind: 'inexact-number', start, end, path };
      else if (Object.is(Number(digits), -0)) yield { kind: 'negative-zero', start, end, path };
    }
  }
}

function readString(text: string, start: number, end: number): string {
  const content = text.slice(start + 1, end - 1);
  return content.includes('\\') ? (JSON.parse(text.slice(start, end)) as string) : content;
}
