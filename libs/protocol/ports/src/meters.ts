/** An amount that counts against a meter for a time. With no time left, it is taken off. */
export interface Charge {
  readonly meter: string;
  /** Whose it is. A meter has one charge for each holder. */
  readonly holder: string;
  readonly amount: number;
  readonly forMs: number;
}

/** A charge that must fit within a limit. One that is larger than the limit fits an empty meter. */
export interface Bid extends Charge {
  readonly limit: number;
}

/** A place in line. Room is kept for a ticket that was refused, ahead of all with a later `since`. */
export interface Ticket {
  readonly id: string;
  readonly since: number;
}

/** Whoever is refused is told to ask again within this time. */
export const LONGEST_REFUSAL_MS = 1000;
/** A ticket that does not ask again loses its place after this. */
export const TICKET_MS = 2500;

/** What has been used of each quota. Both methods throw `Unavailable` while the store is down. */
export interface Meters {
  /** Makes all of the charges and gives 0, or makes none and gives the milliseconds until it is worth asking again. */
  take(ticket: Ticket, bids: readonly Bid[]): Promise<number>;
  /** Makes or replaces charges, whatever the limits. Says whether a ticket waits on any of their meters. */
  amend(charges: readonly Charge[]): Promise<boolean>;
}

/**
 * Meters that a fleet shares, in a store that can lose them. After it was emptied or out of reach, they refuse all for
 * a moment, in which the workers put their charges back.
 */
export interface SharedMeters extends Meters {
  /** Changes when the store is found to have been emptied. */
  readonly epoch: string | undefined;
  /** Calls the listener at the end of each outage, until the returned function is called. */
  onReconnect(listener: () => void): () => void;
  close(): void;
}
