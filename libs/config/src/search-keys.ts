import { z } from 'zod';

/** Each key costs every run that has it a few rows of the index. */
const MOST_SEARCH_KEYS = 8;

/** A key stands in query strings and on the command line. A dot would read as a path, which it is not. */
export const contextKeySchema = z
  .string()
  .regex(
    /^[A-Za-z][\w-]{0,63}$/,
    "must name a member at the top of a run's context: a letter, and then up to 63 letters, digits, _ or -.",
  );

export const searchKeysSchema = z
  .array(contextKeySchema)
  .max(MOST_SEARCH_KEYS, `must name at most ${MOST_SEARCH_KEYS} keys.`)
  .refine((keys) => new Set(keys).size === keys.length, 'names one key twice.');
