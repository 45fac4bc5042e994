import type { JsonObject } from '@pawl/kernel';
import { isExactNumber } from '@pawl/schema';

const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** In much of the world, `1.500` is fifteen hundred. */
const MAY_BE_THOUSANDS = /^-?[1-9]\d{0,2}\.\d\d0$/;

export type NumberReading =
  { readonly value: number | undefined; readonly problem?: undefined } | { readonly problem: string };

/** Reads what a person typed. It never guesses: whatever has a second meaning is a problem. */
export function readNumber(typed: string, { type, minimum, maximum }: JsonObject): NumberReading {
  const text = typed.trim();
  if (text === '') return { value: undefined };
  if (!PLAIN_NUMBER.test(text))
    return { problem: 'Write a number with digits and at most one point, such as 1234.50.' };
  const value = Number(text);
  if (MAY_BE_THOUSANDS.test(text))
    return { problem: `This could be read in two ways. Write ${text.replace('.', '')} or ${value}.` };
  if (!isExactNumber(text)) return { problem: 'This number has more digits than can be kept.' };
  if (type === 'integer' && !Number.isInteger(value)) return { problem: 'Write a whole number.' };
  if (typeof minimum === 'number' && value < minimum) return { problem: `It must be at least ${minimum}.` };
  if (typeof maximum === 'number' && value > maximum) return { problem: `It must be at most ${maximum}.` };
  return { value };
}
