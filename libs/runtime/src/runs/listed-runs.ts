import type { RunSummary } from '@pawl/kernel';
import type { Lists, RunQuery } from '@pawl/ports';

const PAGE = 1000;

/** Every run that matches, newest first, read a page at a time. */
export async function* listedRuns(
  index: Lists,
  query: Omit<RunQuery, 'limit' | 'cursor'>,
): AsyncGenerator<RunSummary> {
  let cursor: string | undefined;
  do {
    const { items, next } = await index.runs({ ...query, limit: PAGE, cursor });
    yield* items;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}
