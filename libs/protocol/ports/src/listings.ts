import type { RunStatus, RunSummary, Usage } from '@pawl/kernel';
import type { UsageRange, UsageTotal } from './usage-totals.ts';

/** All that lists show of one run. It replaces the run's earlier listing. */
export interface Listing {
  readonly run: RunSummary;
  /** Its open tasks. */
  readonly tasks: readonly {
    readonly id: string;
    readonly groups: readonly string[];
    readonly createdAt: string;
    /** A question for one user. It is found only by its group, and is not counted. */
    readonly personal?: true;
  }[];
  /** The keys under which `watchers` finds the run. */
  readonly watches?: readonly string[];
  /** The keys that were looked for in the run's context. `run.context` has those that were there. */
  readonly searchKeys?: readonly string[];
  /** Of a fork: the part of its usage that the other run spent. */
  readonly sharedUsage?: Usage;
}

/** Takes a run and its tasks out of every list. */
export interface Delisting {
  readonly expired: string;
}

export interface Page<Item> {
  readonly items: Item[];
  /** Pass it as `cursor` for the next page. Null on the last. */
  readonly next: string | null;
}

export interface Paging {
  readonly limit: number;
  /** One that no page gave is a `PawlError` with the code `INVALID_INPUT`. */
  readonly cursor?: string;
}

export interface RunQuery extends Paging {
  readonly status?: RunStatus;
  /** `name` for any version, or `name@3`. */
  readonly ref?: string;
  /** The code of the run's error, or of its incident. */
  readonly code?: string;
  /** Only runs that show an incident. */
  readonly incident?: true;
  /** Only forks. */
  readonly fork?: true;
  readonly conversationId?: string;
  readonly startedBy?: string;
  /** Members that the run's context has, each a search key or the tenant. */
  readonly context?: Readonly<Record<string, string>>;
  /** Created at or after this time, in milliseconds since the epoch. */
  readonly since?: number;
  /** Created before this time. */
  readonly until?: number;
}

export interface TaskQuery extends Paging {
  /** Only the tasks that are addressed to at least one of these. */
  readonly groups?: readonly string[];
  /** The tasks of this group are listed too, also the personal ones. */
  readonly ownGroup?: string;
  /** Opened at or after this time, in milliseconds since the epoch. */
  readonly since?: number;
  /** Opened before this time. */
  readonly until?: number;
}

/** Lists of runs and tasks. Every method throws `Unavailable` while their store is down. */
export interface Lists {
  /** Newest first. */
  runs(query: RunQuery): Promise<Page<RunSummary>>;
  /** The ids of open tasks, oldest first. */
  tasks(query: TaskQuery): Promise<Page<string>>;
  /** The ids of all the runs that are listed under this key, oldest first. */
  watchers(key: string): Promise<string[]>;
  /** How many tasks are open, personal ones aside, and how many runs show an incident. */
  counts(): Promise<{ tasks: number; incidents: number }>;
  /** The daily totals of what the listed runs used. */
  usage(range: UsageRange): Promise<UsageTotal[]>;
}

/** Lists that are written together with their entries, and so under the search keys of that time. */
export interface RekeyableLists extends Lists {
  /**
   * Replaces up to `limit` listings that lack one of the keys with what `complete` makes of each, unless they have
   * changed meanwhile. Their tasks and watches are neither given nor replaced. Says whether there was none.
   */
  rekey(
    keys: readonly string[],
    limit: number,
    complete: (listings: Listing[], theirKeys: readonly string[]) => Promise<Listing[]>,
  ): Promise<boolean>;
}

/**
 * Lists that an indexer derives from the journal. The index keeps its own place in the journal,
 * and loses nothing without it, so one that is emptied starts over by itself.
 */
export interface Index extends Lists {
  /** How far the journal has been applied, in its indexer's own words. A new index has `''`. */
  cursor(): Promise<string>;
  /** Atomically applies the changes, in order, and moves the cursor to `to`; unless it is not at `from`. */
  apply(from: string, to: string, changes: readonly (Listing | Delisting)[]): Promise<void>;
  /** The same lists, whose every read calls `check` with the cursor of that very moment, and throws what it throws. */
  checked(check: (cursor: string) => void): Lists;
  close(): Promise<void>;
}
