import { PawlError } from '@pawl/kernel';
import type { Page } from './listings.ts';

type List = 'runs' | 'tasks';

/** A place in a list. The id orders items that were created in the same millisecond. */
export interface Place {
  readonly time: number;
  readonly id: string;
}

/** Makes a page from up to `limit + 1` rows. The extra one only shows that there is more. */
export function pageOf<Row extends Place, Item>(
  list: List,
  rows: readonly Row[],
  limit: number,
  itemOf: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(itemOf), next: last ? cursorOf(list, last) : null };
}

export function placeOf(list: List, cursor: string): Place {
  const [, time, id = ''] = Buffer.from(cursor, 'base64url').toString().split(' ');
  const place = { time: Number(time), id };
  const isPossible = Number.isSafeInteger(place.time) && !id.includes('\0');
  if (isPossible && cursorOf(list, place) === cursor) return place;
  throw new PawlError(
    'INVALID_INPUT',
    `The cursor is not from a list of ${list}. Pass a page's "next" unchanged.`,
  );
}

/** The list's name comes last, so that a cursor which was cut short is refused. */
function cursorOf(list: List, { time, id }: Place): string {
  return Buffer.from(`after ${time} ${id} ${list}`).toString('base64url');
}
