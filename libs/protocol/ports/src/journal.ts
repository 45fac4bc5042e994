import type { Dispatch } from './dispatch.ts';

/** The end of a log, as far as its reader knows. */
export interface Head {
  /** How many entries the log has. */
  readonly position: number;
  /** The store's own number for the last of them, or for the tombstone of a retired log. Never used twice. */
  readonly sequence: number;
}

export const EMPTY_LOG: Head = { position: 0, sequence: 0 };

export interface Tail<Entry = Uint8Array> {
  readonly entries: Entry[];
  readonly head: Head;
  /** The entries up to the known head were retired. These are all that the log has now. */
  readonly restarted: boolean;
}

/** An entry or a tombstone, and where the journal has it. */
export interface Committed {
  readonly log: string;
  readonly sequence: number;
  readonly entry: Uint8Array;
}

/** How long a tombstone must be kept at least. Within this time a store may mistake a new log for the old one. */
export const LEAST_TOMBSTONE_MS = 120_000;

/** The first part of the keys of a log's blobs. A run's is its id, and no id begins with `~`. */
export function ownerOf(log: string): string {
  return log.startsWith('run.') ? log.slice('run.'.length) : `~${log.replace('.', '~')}`;
}

/** Append-only logs. A log is named `kind.id`, from `[A-Za-z0-9_~-]` on both sides of the dot. */
export interface Journal {
  /**
   * The entries after a known head, oldest first. Never stale: every finished commit is in it. They begin later
   * if earlier ones were trimmed, and no earlier than the last entry for which `suffices` holds.
   */
  read(log: string, after: Head, suffices?: (entry: Uint8Array) => boolean): Promise<Tail>;

  /**
   * The first `count` entries of a log that has more than twice as many. It gives nothing for a shorter log, and
   * whenever the store cannot find them cheaply, as after a trim. The reader then uses `read`.
   */
  readFirst?(log: string, count: number): Promise<Uint8Array[] | undefined>;

  /**
   * Appends an entry and sets its dispatches going, if `after` is still the head. Otherwise it does neither, and gives
   * nothing. The two are atomic: even when it throws, the entry is there only if all but its signals will arrive.
   */
  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined>;
}

/** A journal as one sequence of all its logs' entries, for those who keep up with it. */
export interface JournalFeed {
  /**
   * Up to `limit` entries and tombstones of all logs that were committed after `cursor`, in order. The first cursor is 0.
   * `done` says that nothing which was committed before the call is left.
   */
  follow(cursor: number, limit: number): Promise<{ entries: Committed[]; cursor: number; done: boolean }>;

  /** Whether the journal has ever got as far as this sequence, and what it still holds there. */
  lookUp(sequence: number): Promise<{ reached: boolean; entry?: Uint8Array }>;
}

export interface Deletion {
  /** Also writes over the bytes in the store's files, in a store where that costs too much to do every time. */
  readonly overwrite?: boolean;
}

/** The journal of a store in which logs expire. */
export interface BrokerJournal extends Journal, JournalFeed {
  /**
   * Ends a log if `head` is still its head, and says whether it did. It throws `Unavailable` while dispatches of
   * the log have yet to be handed on. The log then reads as empty, and can begin
   * again from the head that `read` gives. Followers get the tombstone, after all that they get of the old entries.
   */
  retire(log: string, head: Head, tombstone: Uint8Array): Promise<boolean>;

  /**
   * Frees what a log's retirement left behind: its blobs, then its entries. It touches nothing that
   * was committed or put since. If it is cut short, by the signal or otherwise, another call carries on.
   */
  erase(log: string, signal: AbortSignal, deletion?: Deletion): Promise<void>;

  /** Whether the dispatches of all entries up to this one have been handed on. Absent where a commit does that itself. */
  hasHandedOn?(sequence: number): Promise<boolean>;

  /**
   * Removes from the store's files every trace of what it has deleted so far, of any kind. It reads all of them,
   * and `inBackground` it takes its time. Absent in a store that cannot.
   */
  scrub?(signal: AbortSignal, options?: { readonly inBackground?: boolean }): Promise<void>;

  /**
   * Deletes a log's entries before the one at `sequence`, oldest first, and then its blobs that were last put by
   * the mark. If it is cut short, another call carries on.
   */
  trim(log: string, sequence: number, blobMark: number, signal: AbortSignal): Promise<void>;

  /** Deletes a tombstone, once its log has been erased and `LEAST_TOMBSTONE_MS` have passed. */
  forget(sequence: number): Promise<void>;
}
