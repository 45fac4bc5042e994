import { PawlError } from '@pawl/kernel';
import type { StoredDeadLetter } from './broker.ts';
import type { Page } from './listings.ts';

/** Both stores number their dead letters from 1. An id is that number, and a cursor is the last id of a page. */
export function letterNumber(id: string): number | undefined {
  return /^[1-9]\d{0,14}$/.test(id) ? Number(id) : undefined;
}

/** The number that every letter of a page comes after. */
export function lettersAfter(cursor: string | undefined): number {
  const number = cursor === undefined ? 0 : letterNumber(cursor);
  if (number !== undefined) return number;
  throw new PawlError(
    'INVALID_INPUT',
    'No page of dead letters gave this cursor. Pass a page\'s "next" unchanged.',
  );
}

/** Makes a page from up to `limit + 1` letters. The extra one only shows that there is more. */
export function pageOfLetters(letters: readonly StoredDeadLetter[], limit: number): Page<StoredDeadLetter> {
  const last = letters.length > limit ? letters[limit - 1] : undefined;
  return { items: letters.slice(0, limit), next: last?.id ?? null };
}
