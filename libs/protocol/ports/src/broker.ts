import { PawlError } from '@pawl/kernel';
import type { Dispatch, TimerChange } from './dispatch.ts';
import type { Journal } from './journal.ts';
import type { Page, Paging } from './listings.ts';
import type { Queues } from './queues.ts';
import type { RelayPort } from './relay.ts';
import type { Roster } from './roster.ts';

/** The record: all that Pawl must not lose. JetStream and SQLite each implement it. */
export interface Broker {
  readonly journal: Journal;
  readonly queues: Queues;
  /** Absent in a store that commits an entry and its dispatches in one transaction. */
  readonly relay?: RelayPort;
  readonly blobs: Blobs;
  readonly deadLetters: DeadLetters;
  /** Absent where one process has the store to itself. */
  readonly roster?: Roster;

  /** Resolves once jobs and timers are durable. */
  dispatch(dispatches: readonly Dispatch[]): Promise<void>;
  /** Yields every armed timer, then each change, until the signal aborts. It may begin with changes that are past. */
  watchTimers(signal: AbortSignal): AsyncIterable<TimerChange>;
  /** Hears the signals of one topic until the returned function is called. */
  listen(topic: string, listener: (body: Uint8Array) => void): () => void;

  /** Resolves when the broker has first been reached and set up. Until then, its operations throw. */
  readonly opened: Promise<void>;
  /** Whether the broker can be reached now. */
  isReady(): boolean;
  /** Completes the acknowledgements under way, then lets go of every resource. */
  close(): Promise<void>;
}

/**
 * Large values. A key is `<owner>.<hash>`, so a blob never changes and is stored once however often it is put.
 * It lasts until the log that owns it is retired.
 */
export interface Blobs {
  put(key: string, content: Uint8Array): Promise<void>;
  /** Throws when there is no such blob. */
  get(key: string): Promise<Uint8Array>;
  /** A number that divides the puts so far from all later ones, also those of a key that is there already. */
  mark(): Promise<number>;
}

export interface DeadLetter {
  /** The queue or subject that it came from. */
  readonly source: string;
  readonly reason: string;
  readonly body: Uint8Array;
}

export interface StoredDeadLetter extends DeadLetter {
  /** Never given to another letter. */
  readonly id: string;
  /** When it was added, in milliseconds since the epoch. */
  readonly at: number;
}

/** Messages that nothing could be done with, kept for an operator. */
export interface DeadLetters {
  add(letter: DeadLetter): Promise<void>;
  /** Oldest first. */
  list(paging: Paging): Promise<Page<StoredDeadLetter>>;
  /** Any text may be asked for. */
  get(id: string): Promise<StoredDeadLetter | undefined>;
  count(): Promise<number>;
  /** Whether there was such a letter. */
  drop(id: string): Promise<boolean>;
}

/** A server cannot be reached, or did not answer in time. Trying again later may work. */
export class Unavailable extends PawlError {
  constructor(message: string, options?: ErrorOptions) {
    super('UNAVAILABLE', message, options);
  }
}
