import { contextText, DEFAULT_TENANT_KEY, PawlError, type JsonObject, type RunSummary } from '@pawl/kernel';
import { searchValue, type Listing } from '@pawl/ports';
import type { Settings } from '../ports.ts';

/** The members of a run's context that it is shown with and found by: the tenant's, and the configured ones. */
export function searchKeysOf({
  tenantKey = DEFAULT_TENANT_KEY,
  searchKeys = [],
}: Pick<Settings, 'tenantKey' | 'searchKeys'>): string[] {
  return unionOf([tenantKey], searchKeys);
}

export function unionOf(keys: readonly string[], more: readonly string[]): string[] {
  return [...new Set([...keys, ...more])].sort();
}

export function covers(keys: readonly string[] | undefined, wanted: readonly string[]): boolean {
  return wanted.every((key) => keys?.includes(key));
}

/** The run, showing those of the keys that this context has, and no others. */
export function withSearchKeys<Shown extends RunSummary>(
  run: Shown,
  context: JsonObject | undefined,
  keys: readonly string[],
): Shown {
  const members = keys.flatMap((key) => {
    const text = contextText(context, key);
    return text === undefined ? [] : [[key, searchValue(text)] as const];
  });
  return { ...run, context: members.length > 0 ? Object.fromEntries(members) : undefined };
}

/** The parts of a run that a listing is keyed from. Neither changes after the run's first entry. */
export interface RunOrigin extends Pick<Listing, 'sharedUsage'> {
  readonly context?: JsonObject;
}

export function keyedListing(listing: Listing, origin: RunOrigin, searchKeys: readonly string[]): Listing {
  const run = withSearchKeys(listing.run, origin.context, searchKeys);
  return { ...listing, run, searchKeys, sharedUsage: origin.sharedUsage };
}

/** Throws `INVALID_INPUT` for a key that is not among the configured ones. */
export function assertSearchable(asked: readonly string[], keys: readonly string[]): void {
  const unknown = asked.find((key) => !keys.includes(key));
  if (unknown === undefined) return;
  throw new PawlError(
    'INVALID_INPUT',
    `${JSON.stringify(unknown.slice(0, 64))} is not a search key. Runs can be found by ${keys.join(', ')}. ` +
      'To find them by another member of their context, add it to searchKeys in the configuration.',
  );
}
