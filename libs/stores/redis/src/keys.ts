/** The keys of one journal. They share a hash tag, so they lie on one node of a cluster. */
export class Keys {
  readonly prefix: string;
  /**
   * The whole index, with its cursor, as one sorted set of `members.ts`. Redis evicts a key whole or not at all,
   * so an index that has lost anything has lost its cursor too, and starts over.
   */
  readonly index: string;
  /** What the keys of the quotas' meters begin with. */
  readonly quotas: string;

  constructor(journalId: string) {
    this.prefix = `pawl:{${journalId}}`;
    this.index = `${this.prefix}:index`;
    this.quotas = `${this.prefix}:quotas`;
  }
}
