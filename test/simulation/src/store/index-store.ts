import { PawlError, type RunSummary } from '@pawl/kernel';
import {
  searchValue,
  USAGE_FIGURES,
  usageTotalsOf,
  type Delisting,
  type Index,
  type Listing,
  type Lists,
  type Page,
  type Paging,
  type RunQuery,
  type TaskQuery,
  type UsageRange,
  type UsageTotal,
} from '@pawl/ports';
import type { Link, Server } from '../engine/link.ts';

/** The lists, as Redis holds them. */
export class IndexStore implements Server {
  downUntil = 0;
  cursor = '';
  wasEmptied = false;
  readonly listings = new Map<string, Listing>();
  /** Each cursor that a page has given, and the place that it stands for. */
  private readonly places = new Map<string, string>();

  empty(): void {
    this.wasEmptied = true;
    this.cursor = '';
    this.listings.clear();
  }

  connect(link: Link): Index {
    return {
      cursor: () => link.call('index', 'cursor', () => this.cursor),
      apply: (from, to, changes) =>
        link.call('index', `apply ${changes.length}`, () => this.apply(from, to, changes)),
      ...this.lists(link),
      checked: (check) => this.lists(link, check),
      close: () => Promise.resolve(),
    };
  }

  private lists(link: Link, check?: (cursor: string) => void): Lists {
    const read = async <Result>(name: string, list: () => Result): Promise<Result> => {
      const [cursor, result] = await link.call('index', name, () => [this.cursor, list()] as const);
      check?.(cursor);
      return result;
    };
    return {
      runs: (query) => read('runs', () => this.runs(query)),
      tasks: (query) => read('tasks', () => this.tasks(query)),
      watchers: (key) => read('watchers', () => this.watchers(key)),
      counts: () => read('counts', () => this.counts()),
      usage: (range) => read('usage', () => this.usage(range)),
    };
  }

  private usage({ after, before, limit }: UsageRange): UsageTotal[] {
    const totals = new Map<string, UsageTotal>();
    for (const share of [...this.listings.values()].flatMap(usageTotalsOf)) {
      const total = { ...share };
      for (const name of USAGE_FIGURES) total[name] += totals.get(share.bucket)?.[name] ?? 0;
      totals.set(share.bucket, total);
    }
    const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
    return [...totals.values()]
      .filter(({ bucket }) => compare(bucket, after) > 0 && compare(bucket, before) < 0)
      .sort((a, b) => compare(a.bucket, b.bucket))
      .slice(0, limit);
  }

  private apply(from: string, to: string, changes: readonly (Listing | Delisting)[]): void {
    if (this.cursor !== from) return;
    this.cursor = to;
    for (const change of changes) {
      if ('expired' in change) this.listings.delete(change.expired);
      else this.listings.set(change.run.id, change);
    }
  }

  private runs(query: RunQuery): Page<RunSummary> {
    const runs = [...this.listings.values()].map(({ run }) => run).filter((run) => matches(run, query));
    return this.page('runs', runs, query, (a, b) => a > b);
  }

  private tasks(query: TaskQuery): Page<string> {
    const tasks = [...this.listings.values()]
      .flatMap((listing) => listing.tasks)
      .filter(
        ({ groups, personal }) =>
          groups.some((group) => group === query.ownGroup) ||
          (query.groups?.some((group) => groups.includes(group)) ?? !personal),
      )
      .filter(({ createdAt }) => isWithin(createdAt, query));
    const { items, next } = this.page('tasks', tasks, query, (a, b) => a < b);
    return { items: items.map(({ id }) => id), next };
  }

  private watchers(key: string): string[] {
    const runs = [...this.listings.values()]
      .filter(({ watches }) => watches?.includes(key))
      .map(({ run }) => run);
    return runs.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1)).map(({ id }) => id);
  }

  private counts(): { tasks: number; incidents: number } {
    const listings = [...this.listings.values()];
    return {
      tasks: listings.flatMap(({ tasks }) => tasks).filter(({ personal }) => !personal).length,
      incidents: listings.filter(({ run }) => run.incident).length,
    };
  }

  private page<Item extends Placed>(
    list: string,
    all: Item[],
    { cursor, limit }: Paging,
    precedes: (a: string, b: string) => boolean,
  ): Page<Item> {
    const after = cursor?.startsWith(list) ? this.places.get(cursor) : undefined;
    if (cursor !== undefined && after === undefined)
      throw new PawlError('INVALID_INPUT', `No page of ${list} gave this cursor.`);
    const rest = all
      .filter((item) => after === undefined || precedes(after, placeOf(item)))
      .sort((a, b) => (precedes(placeOf(a), placeOf(b)) ? -1 : 1));
    const last = rest.length > limit ? rest[limit - 1] : undefined;
    if (!last) return { items: rest, next: null };
    const next = `${list} after ${placeOf(last)}.`;
    this.places.set(next, placeOf(last));
    return { items: rest.slice(0, limit), next };
  }
}

interface Placed {
  readonly createdAt: string;
  readonly id: string;
}

function placeOf({ createdAt, id }: Placed): string {
  return `${createdAt} ${id}`;
}

function matches(run: RunSummary, query: RunQuery): boolean {
  const { status, ref, code, incident, conversationId, startedBy, context = {} } = query;
  return (
    (status === undefined || run.status === status) &&
    (ref === undefined || run.ref === ref || run.ref?.split('@')[0] === ref) &&
    (code === undefined || (run.error ?? run.incident)?.code === code) &&
    (!query.fork || run.forkedFrom !== undefined) &&
    (!incident || run.incident !== undefined) &&
    (conversationId === undefined || run.conversationId === conversationId) &&
    (startedBy === undefined || run.startedBy === startedBy) &&
    Object.entries(context).every(([key, value]) => run.context?.[key] === searchValue(value)) &&
    isWithin(run.createdAt, query)
  );
}

function isWithin(time: string, { since = -Infinity, until = Infinity }: RunQuery | TaskQuery): boolean {
  return Date.parse(time) >= since && Date.parse(time) < until;
}
