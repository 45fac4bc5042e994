import type { ErasureView } from '@pawl/runtime';
import type { Connection } from './connection.ts';

export type Erasure = ErasureView;

export interface ErasureRequest {
  /** A run is erased if its context has all of these members. Each is the tenant or a search key. */
  readonly context: Readonly<Record<string, string | number | boolean>>;
}

export interface ErasureOptions {
  /** How long to wait for the erasure's end before it is given as `pending`: 10 by default, and 120 at most. */
  readonly waitSeconds?: number;
}

export function requestErasure(
  connection: Connection,
  method: 'POST' | 'DELETE',
  path: string,
  { waitSeconds, body }: ErasureOptions & { readonly body?: ErasureRequest } = {},
): Promise<Erasure> {
  return connection.json(method, path, { query: { wait: waitSeconds }, body });
}
