import { createHash } from 'node:crypto';

/** How far an index has got in the journal, and under which search keys. */
export interface IndexCursor {
  /** Of the last entry that was applied, or 0. */
  readonly sequence: number;
  /** Of that entry. */
  readonly digest: string;
  /** Every run in the index up to there is listed under these. */
  readonly searchKeys: readonly string[];
}

export function writeCursor({ sequence, digest, searchKeys }: IndexCursor): string {
  return `${sequence} ${digest} ${JSON.stringify(searchKeys)}`;
}

/** Text that names no place is the beginning. A cursor of release 0.1.0 names no keys. */
export function readCursor(text: string): IndexCursor {
  const [, sequence = '0', digest = '', keys = '[]'] = /^(\d+) (\S*)(?: (.*))?$/.exec(text) ?? [];
  return { sequence: Number(sequence), digest, searchKeys: JSON.parse(keys) as string[] };
}

export function digestOf(entry: Uint8Array): string {
  return createHash('sha256').update(entry).digest('base64url');
}
