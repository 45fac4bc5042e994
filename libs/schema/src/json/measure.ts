/** What JSON text would become, told without parsing it: a few megabytes of `{}` take gigabytes once parsed. */
import { LIMITS, type Json } from '@pawl/kernel';

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\,[]{}',
  (char) => char.charCodeAt(0),
);
const SPACE = 0x20;

/** The rest of a sentence about JSON that is past the limit. */
export const TOO_MANY_VALUES = `holds more than ${LIMITS.valueCount} values`;

export interface JsonMeasures {
  /** Every array, object, string, number, boolean and null. Keys do not count. */
  readonly values: number;
  /** The most arrays and objects that are open at once. */
  readonly depth: number;
}

/** Takes any text, in one pass. It stops once the values are past the limit. */
export function measureJson(text: string): JsonMeasures {
  let [values, depth, open] = [0, 0, 0];
  let expectsItem = true;
  for (let at = 0; at < text.length && values <= LIMITS.valueCount; at++) {
    const char = text.charCodeAt(at);
    if (char <= SPACE) continue;
    const closes = char === CLOSE_ARRAY || char === CLOSE_OBJECT;
    const opens = char === OPEN_ARRAY || char === OPEN_OBJECT;
    if (expectsItem && !closes) values++;
    expectsItem = opens || char === COMMA;
    if (opens) depth = Math.max(depth, ++open);
    else if (closes) open--;
    else if (char === QUOTE) at = closingQuote(text, at);
  }
  return { values, depth };
}

export function holdsTooManyValues(text: string): boolean {
  // Each value but the last takes a character of its own and a comma or a bracket.
  return text.length > 2 * LIMITS.valueCount && measureJson(text).values > LIMITS.valueCount;
}

/**
 * The top level of JSON that is too large to parse, with `null` for each array or object in it. It tells whom to
 * refuse. Throws a `SyntaxError` if even that is too large, or is not JSON.
 */
export function parseTopLevel(text: string): Json {
  let kept = '';
  let [open, copied, members] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = closingQuote(text, at);
    else if (char === OPEN_ARRAY || char === OPEN_OBJECT) {
      if (++open === 2) kept += `${text.slice(copied, at)}null`;
      if (open === 2) members++;
    } else if (char === CLOSE_ARRAY || char === CLOSE_OBJECT) {
      if (open-- === 2) copied = at + 1;
    } else if (char === COMMA && open === 1) members++;
    if (members > LIMITS.valueCount) throw new SyntaxError(`The JSON ${TOO_MANY_VALUES}`);
  }
  if (open !== 0) throw new SyntaxError('The brackets of the JSON do not match');
  return JSON.parse(kept + text.slice(copied)) as Json;
}

/** The end of the text, if the string is never closed. A quote after an odd number of backslashes closes nothing. */
export function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote;
  }
  return text.length;
}
