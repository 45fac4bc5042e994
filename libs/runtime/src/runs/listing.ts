import { CONVERSATION } from '@pawl/agent';
import {
  effectKey,
  findPending,
  incidentOf,
  iso,
  isPersonal,
  openTasks,
  standingWatches,
  statusOf,
  summarize,
  type Run,
  type WatchEffect,
} from '@pawl/kernel';
import type { Listing } from '@pawl/ports';
import { keyedListing } from './search-keys.ts';

/** The run's listing if lists should change. Usage alone does not count, or every turn would rewrite it. */
export function changedListing(
  run: Run,
  before: Run | undefined,
  searchKeys: readonly string[],
): Listing | undefined {
  if (mayBeMerged(run)) return undefined;
  return before && gistOf(before) === gistOf(run) ? undefined : keyedListing(listingOf(run), run, searchKeys);
}

/** A signal finds its runs by its URI, and a tool worker by the namespace of its server. */
export function watchKey({ uri, through }: Partial<Pick<WatchEffect, 'uri' | 'through'>>): string {
  return through === undefined ? `uri ${uri ?? ''}` : `through ${through}`;
}

/** The key under which the runs that a pause holds are found. */
export function pauseKey(target: string): string {
  return `paused ${target}`;
}

/** A start that joins the run in progress, or is skipped for it, is listed only if it comes to run by itself. */
function mayBeMerged(run: Run): boolean {
  const { whenBusy } = run.start;
  if (whenBusy !== 'join' && whenBusy !== 'skip') return false;
  return run.answeredBy !== undefined || findPending(run, CONVERSATION) !== undefined;
}

function listingOf(run: Run): Listing {
  return { run: summarize(run), ...awaitedBy(run) };
}

function awaitedBy(run: Run): Omit<Listing, 'run'> {
  const pauses = run.pending.flatMap(({ paused }) => (paused ? pauseKey(paused.target) : []));
  const watches = [...new Set([...standingWatches(run).map(watchKey), ...pauses])];
  return {
    tasks: openTasks(run).map(({ id, groups, requestedAt, question }) => ({
      id: effectKey(run.start.id, id),
      groups,
      createdAt: iso(requestedAt),
      ...(isPersonal({ ...question, groups, startedBy: run.start.startedBy }) && { personal: true }),
    })),
    watches: watches.length > 0 ? watches : undefined,
  };
}

function gistOf(run: Run): string {
  return JSON.stringify([statusOf(run), incidentOf(run), run.warnings, awaitedBy(run)]);
}
