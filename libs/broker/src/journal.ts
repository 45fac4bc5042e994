import type { Dispatch } from './dispatch.ts';

/** The end of a log, as far as its reader knows. */
export interface Head {
  /** How many entries the log has. */
  readonly position: number;
  /** The store's own number for the last of them. */
  readonly sequence: number;
}

export const EMPTY_LOG: Head = { position: 0, sequence: 0 };

/** Append-only logs. A log is named `kind.id`, from `[A-Za-z0-9_~-]` on both sides of the dot. */
export interface Journal {
  /** The entries after a known head, oldest first. Never stale: every finished commit is in it. */
  read(log: string, after: Head): Promise<{ entries: Uint8Array[]; head: Head }>;

  /**
   * Appends an entry if `after` is still the head, then dispatches; otherwise does neither and gives nothing.
   * When it throws, the entry may be there without its dispatches, but never the reverse.
   */
  commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined>;

  /**
   * Up to `limit` entries of all logs that were committed after `cursor`, in order. The first cursor is 0.
   * `done` says that nothing which was committed before the call is left.
   */
  follow(cursor: number, limit: number): Promise<{ entries: Uint8Array[]; cursor: number; done: boolean }>;
}
