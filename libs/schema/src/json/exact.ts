/**
 * How JSON from outside is read, so that no value changes in silence.
 *
 * - What its sender can mend and send again, such as a request or a model's arguments, is read by
 *   `parseExactJson`, which refuses what it cannot keep.
 * - The result of a call that has already taken effect is read by `parseResultJson`, which refuses nothing.
 *
 * Both read `-0` as `0`, which is how JSON stores it.
 */
import { LIMITS, LONE_SURROGATE, type Json } from '@pawl/kernel';
import { holdsTooManyValues, TOO_MANY_VALUES } from './measure.ts';
import { describeInexactNumber } from './numbers.ts';
import { jsonPath } from './path.ts';
import { scanJson, type Finding } from './scan.ts';

type JsonPath = readonly (string | number)[];

/** A value that would not arrive as it was written. */
export interface JsonFlaw {
  readonly path: JsonPath;
  /** Where it starts in the text. */
  readonly offset: number;
  /** The rest of a sentence that starts with the path. */
  readonly problem: string;
}

/** The text is JSON, but holds a value that cannot be kept. The message names it and its path. */
export class InexactJsonError extends Error {
  override readonly name = 'InexactJsonError';
}

/** A path is cut here, which no value within the limit on nesting reaches, even inside an envelope. */
const LONGEST_PATH = 2 * LIMITS.nesting;
/** Matches all text in which the scan would find a number or a string to rewrite, and little else. */
const MAY_NEED_REWRITING = /\d[\d.]{15}|\d[eE][+-]?\d{3}|-0(?:\.0+)?(?![\d.])|\\u[dD][89a-fA-F]/;

/**
 * Throws a `SyntaxError` for text that is not JSON, and an `InexactJsonError` for a number that a double
 * would change, half of a surrogate pair, a key that is written twice, or more values than the limit.
 */
export function parseExactJson(text: string): Json {
  if (holdsTooManyValues(text)) throw new InexactJsonError(`The JSON ${TOO_MANY_VALUES}.`);
  return parseAndRewrite(text, (finding) => {
    throw new InexactJsonError(describeFlaw(toFlaw(text, finding)));
  });
}

/**
 * A number that a double would change becomes a string of its digits, half of a surrogate pair becomes
 * U+FFFD, and a repeated key has its last value. Throws only a `SyntaxError`, for text that is not JSON.
 */
export function parseResultJson(text: string): Json {
  const isOrdinary = !MAY_NEED_REWRITING.test(text) && text.isWellFormed();
  return isOrdinary ? (JSON.parse(text) as Json) : parseAndRewrite(text);
}

/**
 * The value that `parseResultJson` gives, and everything that `parseExactJson` would refuse.
 * For an envelope that must be read although a part of it is refused.
 */
export function inspectJson(text: string): { value: Json; flaws: JsonFlaw[] } {
  const flaws: JsonFlaw[] = [];
  const value = parseAndRewrite(text, (finding) => flaws.push(toFlaw(text, finding)));
  return { value, flaws };
}

/** The flaws at or below `part`, with their paths counted from there. */
export function flawsWithin(flaws: readonly JsonFlaw[], part: JsonPath): JsonFlaw[] {
  return flaws
    .filter(({ path }) => part.every((step, index) => path[index] === step))
    .map((flaw) => ({ ...flaw, path: flaw.path.slice(part.length) }));
}

export function describeFlaw({ path, problem }: JsonFlaw): string {
  return `${jsonPath(path)} ${problem}`;
}

function parseAndRewrite(text: string, onFlaw?: (finding: Finding) => void): Json {
  const value = JSON.parse(text) as Json;
  let rewritten = '';
  let copied = 0;
  for (const finding of scanJson(text)) {
    const { kind, start, end } = finding;
    if (kind !== 'negative-zero') onFlaw?.(finding);
    if (kind === 'repeated-key') continue;
    rewritten += text.slice(copied, start) + REWRITES[kind](text.slice(start, end));
    copied = end;
  }
  return copied === 0 ? value : (JSON.parse(rewritten + text.slice(copied)) as Json);
}

const REWRITES = {
  'inexact-number': (token: string): string => `"${token}"`,
  'negative-zero': (): string => '0',
  'lone-surrogate': (token: string): string => JSON.stringify((JSON.parse(token) as string).toWellFormed()),
};

function toFlaw(text: string, { kind, start, end, path }: Finding): JsonFlaw {
  const place = { path: path.slice(0, LONGEST_PATH), offset: start };
  if (kind === 'repeated-key') return { ...place, problem: 'is written twice.' };
  if (kind === 'lone-surrogate') return { ...place, problem: LONE_SURROGATE };
  return { ...place, problem: describeInexactNumber(text.slice(start, end)) };
}
