/** The operations in which the library would give a wrong value, and no error. */
import type { Duration } from '@marcbachmann/cel-js/evaluator';
import { parseExactJson } from '@pawl/schema';
import { addTimes, CALENDAR_FIELDS, checkDuration, inZone, isTime } from './time.ts';
import { millisecondsOf, nanosecondsOf, parseTimestamp, subtractTimes, type Time } from './time.ts';
import { toCel } from './values.ts';

/** Gives nothing for operands that the library handles well. `library` gives the library's own result. */
type Correction = (operands: readonly unknown[], library: () => unknown) => unknown;

const WHOLE_NUMBER = /^[+-]?\d+$/;
const DECIMAL_NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const NOT_FINITE = /^(?:[+-]?inf(?:inity)?|nan)$/i;
const SURROGATE = /[\uD800-\uDFFF]/;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function onTimes(operate: (a: Time, b: Time) => unknown): Correction {
  return ([a, b]) => (isTime(a) && isTime(b) ? operate(a, b) : undefined);
}

function comparingTimes(holds: (difference: bigint) => boolean): Correction {
  return onTimes((a, b) =>
    a.constructor === b.constructor ? holds(nanosecondsOf(a) - nanosecondsOf(b)) : undefined,
  );
}

/** The library reads `""` as 0, and `"0b11"` as 3. */
const checkWholeNumber: Correction = ([text]) => {
  if (typeof text === 'string' && !WHOLE_NUMBER.test(text)) throw cannotConvert(text, 'a whole number');
};

const checkDouble: Correction = ([text]) => {
  if (typeof text !== 'string' || NOT_FINITE.test(text)) return;
  if (!DECIMAL_NUMBER.test(text) || !Number.isFinite(Number(text))) throw cannotConvert(text, 'a double');
};

function cannotConvert(text: string, type: string): Error {
  return new Error(`cannot convert ${JSON.stringify(text.slice(0, 40))} to ${type}`);
}

/** `size` counts characters, while the library's positions count UTF-16 units, and so can halve an emoji. */
function onCharacters(operate: (characters: string[], ...rest: unknown[]) => unknown): Correction {
  return ([text, ...rest]) =>
    typeof text === 'string' && SURROGATE.test(text) ? operate(Array.from(text), ...rest) : undefined;
}

function positionIn(characters: readonly string[], position: unknown, least = 0): number {
  if (typeof position === 'bigint' && position >= least && position <= characters.length) {
    return Number(position);
  }
  throw new Error(`a position in this text must be an int from ${least} to ${characters.length}`);
}

function searching(method: 'indexOf' | 'lastIndexOf'): Correction {
  return onCharacters((characters, part, from) => {
    if (typeof part !== 'string') return undefined;
    const text = characters.join('');
    const before = from === undefined ? undefined : characters.slice(0, positionIn(characters, from));
    const found = text[method](part, before?.join('').length);
    return BigInt(found < 0 ? found : Array.from(text.slice(0, found)).length);
  });
}

export const CORRECTIONS = new Map<string, Correction>([
  ['+', onTimes(addTimes)],
  ['-', onTimes(subtractTimes)],
  ['==', comparingTimes((difference) => difference === 0n)],
  ['!=', comparingTimes((difference) => difference !== 0n)],
  ['<', comparingTimes((difference) => difference < 0n)],
  ['<=', comparingTimes((difference) => difference <= 0n)],
  ['>', comparingTimes((difference) => difference > 0n)],
  ['>=', comparingTimes((difference) => difference >= 0n)],
  ['timestamp', ([text]) => (typeof text === 'string' ? parseTimestamp(text) : undefined)],
  ['duration', ([text], library) => checkDuration(text as string, library() as Duration)],
  [
    'getMilliseconds',
    ([time, zone]) =>
      isTime(time) && !(time instanceof Date) && zone === undefined ? millisecondsOf(time) : undefined,
  ],
  ...Object.entries(CALENDAR_FIELDS).map(([method, read]): [string, Correction] => [
    method,
    ([time, zone = 'UTC']) =>
      time instanceof Date && typeof zone === 'string' ? BigInt(read(inZone(time, zone))) : undefined,
  ]),
  ['int', checkWholeNumber],
  ['uint', checkWholeNumber],
  ['double', checkDouble],
  ['string', ([bytes]) => (bytes instanceof Uint8Array ? utf8.decode(bytes) : undefined)],
  [
    'json',
    ([bytes]) => (bytes instanceof Uint8Array ? toCel(parseExactJson(utf8.decode(bytes))) : undefined),
  ],
  ['indexOf', searching('indexOf')],
  ['lastIndexOf', searching('lastIndexOf')],
  [
    'substring',
    onCharacters((characters, from, to = BigInt(characters.length)) => {
      const start = positionIn(characters, from);
      return characters.slice(start, positionIn(characters, to, start)).join('');
    }),
  ],
  [
    'split',
    onCharacters((characters, separator, limit = -1n) => {
      if (separator !== '' || typeof limit !== 'bigint' || limit === 0n) return undefined;
      if (limit < 0n || limit >= characters.length) return characters;
      const last = Number(limit) - 1;
      return [...characters.slice(0, last), characters.slice(last).join('')];
    }),
  ],
]);
