import type { RunView } from '@pawl/kernel';
import type { StoredAt } from '../ledger/evidence.ts';
import type { NodeHost } from '../network.ts';
import type { Gateways } from './gateways.ts';

/** A process that faults may strike. */
export interface Victim {
  /** Tells it from every other process, its own earlier lives included. */
  readonly name: string;
  /** Only for one that has a network namespace of its own. */
  readonly host?: NodeHost;
  pause(): void;
  resume(): void;
  kill(): Promise<void>;
  restart(): Promise<void>;
}

/** Pawl and its servers, running. */
export interface Deployment {
  /** The replicas of each service or server. */
  readonly roles: Readonly<Record<string, readonly Victim[]>>;
  /** The folders that hold the record, which is all that a backup needs. */
  readonly folders: readonly string[];
  readonly gateways: Gateways;
  /** The ways to start the run with this id, which is also its prompt. Each resolves if it was accepted. */
  readonly entrances: readonly ((id: string) => Promise<unknown>)[];
  /** Resolves once every process takes work. */
  ready(): Promise<void>;
  leftovers(): Promise<string[]>;
  results?(): Promise<Map<string, RunView>>;
  /** Set where workers append their own results. No other worker can see those until the append lands. */
  storedAt?(): Promise<StoredAt>;
  stop(): Promise<void>;
}
