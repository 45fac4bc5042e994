import { own, type JsonObject } from '@pawl/kernel';

export const DIALECT = 2;

/** What a graph may hold. docs/workflows.md lists the same figures. */
export const MOST = {
  nodes: 128,
  edges: 512,
  writtenKeys: 64,
  predicates: 1024,
  /** Graphs below the root. */
  nesting: 4,
  valueBytes: 1024 * 1024,
  items: 1024,
  branches: 16,
  lanes: 8,
  visits: 100,
} as const;

/** A graph as it was written. Defaults are applied where a field is used, so that its hash is its author's. */
export interface Graph {
  readonly start: string;
  readonly nodes: Readonly<Record<string, Node>>;
  readonly checkpoint?: CheckpointPolicy;
}

export interface CheckpointPolicy {
  readonly server: string;
  readonly key: string;
  readonly every?: number;
  readonly on_error?: 'continue' | 'halt';
}

export const WRITE_MODES = ['overwrite', 'append', 'merge', 'union'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];

/** The fields that mean the same in every kind of node that has them. */
export interface Node {
  readonly kind: string;
  readonly edges?: Readonly<Record<string, string>>;
  readonly writes?: string;
  readonly writes_mode?: WriteMode;
  readonly approvers?: readonly string[];
  readonly retry?: { readonly max: number; readonly backoff_ms?: number };
}

/** The nested graph that a path of keys leads to. */
export function graphAt(root: Graph, path: readonly string[]): Graph | undefined {
  return path.reduce<unknown>((part, key) => part && own(part as JsonObject, key), root) as Graph | undefined;
}
