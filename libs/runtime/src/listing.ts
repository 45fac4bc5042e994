import type { Listing } from '@pawl/broker';
import { effectKey, iso, openTasks, summarize, type Run } from '@pawl/kernel';

/** The run's listing if lists should change. Usage alone does not count, or every turn would rewrite it. */
export function changedListing(run: Run, before: Run | undefined): Listing | undefined {
  const listing = listingOf(run);
  return before && gist(listingOf(before)) === gist(listing) ? undefined : listing;
}

function listingOf(run: Run): Listing {
  return {
    run: summarize(run),
    tasks: openTasks(run).map(({ id, groups, requestedAt }) => ({
      id: effectKey(run.start.id, id),
      groups,
      createdAt: iso(requestedAt),
    })),
  };
}

function gist({ run, tasks }: Listing): string {
  return JSON.stringify([run.status, run.incident, run.warnings, tasks]);
}
