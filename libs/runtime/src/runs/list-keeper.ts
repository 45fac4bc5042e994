import { messageOf, PawlError, type Run } from '@pawl/kernel';
import { Unavailable, type Listing, type Lists, type Log } from '@pawl/ports';
import pLimit from 'p-limit';
import { assertSearchable, keyedListing, withSearchKeys, type RunOrigin } from './search-keys.ts';

/** How many entries or listings a keeper takes in one step. */
export const BATCH = 500;
/** How many steps a reader waits for. */
export const MOST_BATCHES = 40;
const LOADS_AT_ONCE = 16;

/** Keeps a store's lists complete. Any number may do so at once. */
export interface ListKeeper {
  /** Whether the lists came to hold all that was committed before the call, within so many batches. */
  catchUp(batches: number): Promise<boolean>;
  /** Lists that hold all that was committed before the call. They throw `Unavailable` rather than answer in part. */
  current(): Promise<Lists>;
}

export interface RunSource {
  readonly runs: { load(id: string): Promise<Run | undefined> };
  readonly log: Log;
}

export function beingRebuilt(): Unavailable {
  return new Unavailable('The lists are being rebuilt from the journal. Try again shortly.');
}

/** Gives listings the search keys that they were stored without. `known` may spare the loading of a run. */
export function addSearchKeys(
  source: RunSource,
  listings: readonly Listing[],
  keys: readonly string[],
  known?: (id: string) => Promise<RunOrigin | undefined>,
): Promise<Listing[]> {
  return pLimit(LOADS_AT_ONCE).map(listings, async (listing) => {
    const { id, context } = listing.run;
    const origin = (await known?.(id)) ?? (await loadUnlessDamaged(source, id));
    return keyedListing(listing, origin ?? { ...listing, context }, keys);
  });
}

/** One damaged journal must not keep every list from being rebuilt. */
async function loadUnlessDamaged({ runs, log }: RunSource, id: string): Promise<Run | undefined> {
  try {
    return await runs.load(id);
  } catch (error) {
    // An outage passes, and so does an entry that only a newer release can read.
    if (error instanceof PawlError) throw error;
    log.error({ runId: id, error: messageOf(error) }, 'A run cannot be read, so new search keys miss it.');
    return undefined;
  }
}

/** Lists may hold more keys than this process has configured. These refuse the others, and do not show them. */
export function confinedTo(keys: readonly string[], lists: Lists): Lists {
  return {
    async runs(query) {
      assertSearchable(Object.keys(query.context ?? {}), keys);
      const { items, next } = await lists.runs(query);
      return { items: items.map((run) => withSearchKeys(run, run.context, keys)), next };
    },
    usage: (range) => lists.usage(range),
    tasks: (query) => lists.tasks(query),
    watchers: (key) => lists.watchers(key),
    counts: () => lists.counts(),
  };
}
