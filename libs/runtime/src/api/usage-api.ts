import { DEFAULT_TENANT_KEY, PawlError, type Usage } from '@pawl/kernel';
import {
  bucketsOf,
  readBucket,
  searchValue,
  sumUsage,
  type Lists,
  type Page,
  type Paging,
  type UsageRange,
  type UsageTotal,
} from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';
import { assertSearchable } from '../runs/search-keys.ts';
import { currentIndex } from './current-index.ts';

const TOTALS_AT_ONCE = 1000;

export interface UsageQuery extends Paging {
  /** The search key to group by. By default it is the one in `context`, or else the tenant's. */
  readonly by?: string;
  /** Only the group with this value. */
  readonly context?: Readonly<Record<string, string>>;
  /** Only runs that were created on this date or later, such as `2030-01-31`, in UTC. */
  readonly since?: string;
  /** Only runs that were created before this date. */
  readonly until?: string;
}

/** What the runs of one tenant used, or those with one value of another search key. */
export interface UsageGroup {
  /** The key and its value. Empty for the runs that have none. */
  readonly context: Readonly<Record<string, string>>;
  /** How many runs used tokens. A child counts as part of its root. */
  readonly runs: number;
  readonly usage: Usage;
}

/** Adds up the daily totals that the lists keep. It reads no run. */
export class UsageApi {
  constructor(private readonly core: Pick<BaseCore, 'index' | 'indexer' | 'settings' | 'searchKeys'>) {}

  /** Throws `INVALID_INPUT` for a key that is not a search key, and for more than one key. */
  async list(query: UsageQuery): Promise<Page<UsageGroup>> {
    const { since, until, limit, cursor } = query;
    const key = this.keyOf(query);
    const [only] = Object.values(query.context ?? {}).map(searchValue);
    const range = bucketsOf(key, only);
    const after = cursor === undefined ? range.after : bucketsOf(key, valueAt(cursor, only)).before;

    const groups = new Map<string | null, UsageTotal[]>();
    let next: string | null = null;
    for await (const total of totalsIn(await currentIndex(this.core), { ...range, after })) {
      const { value, date } = readBucket(total.bucket);
      if ((since !== undefined && date < since) || (until !== undefined && date >= until)) continue;
      if (!groups.has(value) && groups.size === limit) {
        next = cursorAfter([...groups.keys()].at(-1) ?? null);
        break;
      }
      const days = groups.get(value) ?? [];
      days.push(total);
      groups.set(value, days);
    }
    const items = [...groups].map(([value, days]) => ({
      context: value === null ? {} : { [key]: value },
      ...sumUsage(days),
    }));
    return { items, next };
  }

  private keyOf({ by, context = {} }: UsageQuery): string {
    const keys = [...new Set([...(by === undefined ? [] : [by]), ...Object.keys(context)])];
    assertSearchable(keys, this.core.searchKeys);
    if (keys.length > 1)
      throw new PawlError(
        'INVALID_INPUT',
        `Usage is kept by one key at a time. Choose ${keys.join(' or ')}.`,
      );
    return keys[0] ?? this.core.settings.tenantKey ?? DEFAULT_TENANT_KEY;
  }
}

async function* totalsIn(lists: Lists, range: Omit<UsageRange, 'limit'>): AsyncGenerator<UsageTotal> {
  for (let after: string | undefined = range.after; after !== undefined;) {
    const totals = await lists.usage({ ...range, after, limit: TOTALS_AT_ONCE });
    yield* totals;
    after = totals[TOTALS_AT_ONCE - 1]?.bucket;
  }
}

function cursorAfter(value: string | null): string {
  return Buffer.from(JSON.stringify(['usage', value])).toString('base64url');
}

/** The value of the last group before a page. One value's usage has no second page. */
function valueAt(cursor: string, only: string | undefined): string | null {
  try {
    const [, value] = JSON.parse(Buffer.from(cursor, 'base64url').toString()) as unknown[];
    const isValue = value === null || typeof value === 'string';
    if (isValue && only === undefined && cursorAfter(value) === cursor) return value;
  } catch {
    // What is not JSON is refused below.
  }
  throw new PawlError('INVALID_INPUT', `No page of usage gave this cursor. Pass a page's "next" unchanged.`);
}
