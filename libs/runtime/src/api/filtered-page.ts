import type { Page, Paging } from '@pawl/ports';

/** How many items are read at once while looking for those to keep. */
const BATCH = 200;

/**
 * A page of the items that `pick` keeps. It is full unless it is the last, and it ends on a kept item, because a
 * store's cursor names the item that it follows.
 */
export async function filteredPage<Item, Kept>(
  read: (paging: Paging) => Promise<Page<Item>>,
  pick: (item: Item) => Promise<Kept | undefined>,
  { limit, cursor }: Paging,
): Promise<Page<Kept>> {
  const items: Kept[] = [];
  let paging = { limit, cursor };
  for (;;) {
    const page = await read(paging);
    const picked = await Promise.all(page.items.map(pick));
    const places = picked.flatMap((kept, place) => (kept === undefined ? [] : [place]));
    const room = limit - items.length;
    const filledAfter = (places[room - 1] ?? Infinity) + 1;
    if (filledAfter < picked.length && (places.length > room || page.next !== null)) {
      paging = { ...paging, limit: filledAfter };
      continue;
    }
    items.push(...picked.filter((kept) => kept !== undefined));
    if (items.length === limit || page.next === null) return { items, next: page.next };
    paging = { limit: BATCH, cursor: page.next };
  }
}
