import pLimit from 'p-limit';

/** An expiry is a chain of small requests, so a store can serve many at once. */
const AT_ONCE = 64;

/** Works on all items, some at a time. It throws the first failure, but only when no work is under way any more. */
export async function sideBySide<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  const limit = pLimit(AT_ONCE);
  const failures: unknown[] = [];
  await Promise.all(
    [...items].map((item) => limit(() => work(item)).catch((error: unknown) => failures.push(error))),
  );
  if (failures.length > 0) throw failures[0];
}
