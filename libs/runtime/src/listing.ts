import type { Listing } from '@pawl/broker';
import {
  effectKey,
  iso,
  openTasks,
  standingWatches,
  summarize,
  type Run,
  type WatchEffect,
} from '@pawl/kernel';

/** The run's listing if lists should change. Usage alone does not count, or every turn would rewrite it. */
export function changedListing(run: Run, before: Run | undefined): Listing | undefined {
  const listing = listingOf(run);
  return before && gist(listingOf(before)) === gist(listing) ? undefined : listing;
}

/** A signal finds its runs by its URI, and a tool worker by the namespace of its server. */
export function watchKey({ uri, through }: Partial<Pick<WatchEffect, 'uri' | 'through'>>): string {
  return through === undefined ? `uri ${uri ?? ''}` : `through ${through}`;
}

function listingOf(run: Run): Listing {
  const watches = [...new Set(standingWatches(run).map(watchKey))];
  return {
    run: summarize(run),
    tasks: openTasks(run).map(({ id, groups, requestedAt }) => ({
      id: effectKey(run.start.id, id),
      groups,
      createdAt: iso(requestedAt),
    })),
    watches: watches.length > 0 ? watches : undefined,
  };
}

function gist({ run, tasks, watches }: Listing): string {
  return JSON.stringify([run.status, run.incident, run.warnings, tasks, watches]);
}
