/** Where the item with this id is in a list whose ids ascend, or -1. It is a binary search. */
export function indexOfId(items: readonly { readonly id: number }[], id: number | undefined): number {
  if (id === undefined) return -1;
  let [low, high] = [0, items.length - 1];
  while (low <= high) {
    const middle: number = (low + high) >> 1;
    const found: number = items[middle]?.id ?? id;
    if (found === id) return middle;
    if (found < id) low = middle + 1;
    else high = middle - 1;
  }
  return -1;
}
