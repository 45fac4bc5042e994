/** Paths of PEM files, for a connection to a server. */
export interface TlsFiles {
  /** The authorities to trust, in place of Node's own. */
  readonly caFile?: string;
  /** With `keyFile`, for a server that verifies its clients. */
  readonly certFile?: string;
  readonly keyFile?: string;
}
