/**
 * The processes that are connected to a broker which several share. The broker itself vouches for them, so a
 * process is on the roster even while it is too busy to answer.
 */
export interface Roster {
  /**
   * Keeps an entry on the roster until the signal aborts or the connection ends. It resolves after the first
   * attempt to store the entry. One that fails is logged and made again later.
   */
  join(id: string, entry: Uint8Array, signal: AbortSignal): Promise<void>;
  /** The entries of the processes that are connected now. */
  list(): Promise<Uint8Array[]>;
}
