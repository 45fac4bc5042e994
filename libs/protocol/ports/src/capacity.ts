/** A bound on what a store can hold. */
export interface StoreLimit {
  /** `disk`, `server`, `account`, or the name of a stream. */
  readonly name: string;
  readonly usedBytes: number;
  readonly limitBytes: number;
  /** Whether the input of a new run counts against it. */
  readonly holdsInputs: boolean;
}

export interface Capacity {
  /** Those that the store knows of. */
  readonly limits: readonly StoreLimit[];
  /** Whether it turns writes down for lack of room, which may be at a limit that it cannot see. */
  readonly refusesWrites: boolean;
}

const LARGE_WRITE_BYTES = 1024 * 1024;
const RESERVED_SHARE = 1 / 5;
/** The most of a limit that is kept for the runs which have begun. */
export const MOST_RESERVED_BYTES = 1024 ** 3;

/** The part of a limit that is kept for runs to end, be cancelled and expire. */
export function reserveOf({ limitBytes }: StoreLimit): number {
  return Math.min(limitBytes * RESERVED_SHARE, MOST_RESERVED_BYTES);
}

/** What new runs may still take. */
export function bytesForStarts(limit: StoreLimit): number {
  return limit.limitBytes - reserveOf(limit) - limit.usedBytes;
}

/** A limit that leaves nothing for new runs, once inputs of `arrivingBytes` are stored. */
export function exhaustedLimit({ limits }: Capacity, arrivingBytes = 0): StoreLimit | undefined {
  return limits.find((limit) => bytesForStarts(limit) <= (limit.holdsInputs ? arrivingBytes : 0));
}

/** Whether runs cannot go on. A store may still take a small write when it has no room for a large one. */
export function isCompletelyFull({ limits, refusesWrites }: Capacity): boolean {
  const lacksRoom = (limit: StoreLimit): boolean =>
    limit.limitBytes - limit.usedBytes < Math.min(reserveOf(limit) / 4, LARGE_WRITE_BYTES);
  return refusesWrites || limits.some(lacksRoom);
}

/** The log that holds the retention. A shorter one frees a store, so even a full store must take its entries. */
export const RETENTION_LOG = 'store.retention';
