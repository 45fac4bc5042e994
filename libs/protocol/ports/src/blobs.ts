/**
 * Large values. A key is `<owner>.<hash>`, so a blob never changes and is stored once however often it is put.
 * It lasts until the log that owns it is retired.
 */
export interface Blobs {
  put(key: string, content: Uint8Array): Promise<void>;
  /** Throws when there is no such blob. */
  get(key: string): Promise<Uint8Array>;
}

/** The blobs of a store with retention, which has to tell old puts from new ones when it trims a log. */
export interface MarkedBlobs extends Blobs {
  /** A number that divides the puts so far from all later ones, also those of a key that is there already. */
  mark(): Promise<number>;
}
