import { PawlError } from '@pawl/kernel';

/** A place in a list is a time of fixed width and then an id, so places sort as text and no two are equal. */
export const TIME_DIGITS = 16;

type List = 'runs' | 'tasks';

export function placeOf(createdAt: string, id: string): string {
  return startOf(Date.parse(createdAt)) + id;
}

/** Sorts before every place at this time, and after every earlier one. */
export function startOf(time: number): string {
  const bounded = Math.min(Math.max(Math.ceil(time), 0), Number.MAX_SAFE_INTEGER);
  return String(bounded).padStart(TIME_DIGITS, '0');
}

export function idAt(place: string): string {
  return place.slice(TIME_DIGITS);
}

/** The cursor after a page, given up to `limit + 1` places. */
export function nextCursor(list: List, places: readonly string[], limit: number): string | null {
  const [last, beyond] = places.slice(limit - 1);
  return last === undefined || beyond === undefined ? null : encode(list, last);
}

export function readCursor(list: List, cursor: string): string {
  const [place = ''] = Buffer.from(cursor, 'base64url').toString().split(' ');
  if (new RegExp(`^\\d{${TIME_DIGITS}}.`).test(place) && encode(list, place) === cursor) return place;
  throw new PawlError(
    'INVALID_INPUT',
    `No page of ${list} gave this cursor. Pass a page's "next" unchanged.`,
  );
}

function encode(list: List, place: string): string {
  return Buffer.from(`${place} ${list}`).toString('base64url');
}
