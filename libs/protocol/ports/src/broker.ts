import { PawlError } from '@pawl/kernel';
import type { MarkedBlobs } from './blobs.ts';
import type { Capacity } from './capacity.ts';
import type { Dispatch, TimerChange } from './dispatch.ts';
import type { BrokerJournal, Deletion } from './journal.ts';
import type { Page, Paging } from './listings.ts';
import type { Queues } from './queues.ts';
import type { RelayPort } from './relay.ts';
import type { Roster } from './roster.ts';
import type { Store } from './store.ts';

/** A store that also has queues, timers, dead letters and retention. JetStream and SQLite each implement it. */
export interface Broker extends Store {
  readonly journal: BrokerJournal;
  readonly queues: Queues;
  /** Absent in a store that commits an entry and its dispatches in one transaction. */
  readonly relay?: RelayPort;
  readonly blobs: MarkedBlobs;
  readonly deadLetters: DeadLetters;
  /** Absent where one process has the store to itself. */
  readonly roster?: Roster;

  /** Resolves once jobs and timers are durable. */
  dispatch(dispatches: readonly Dispatch[]): Promise<void>;
  /** Yields every armed timer, then each change, until the signal aborts. It may begin with changes that are past. */
  watchTimers(signal: AbortSignal): AsyncIterable<TimerChange>;

  /** How full the store is now. It may take several requests, so it is not to be asked for each run. */
  capacity(): Promise<Capacity>;
  /** Describes each setting under which the store would lose records. Absent where an operator can set none. */
  lossySettings?(): Promise<string[]>;
}

export interface DeadLetter {
  /** The queue or subject that it came from. */
  readonly source: string;
  readonly reason: string;
  readonly body: Uint8Array;
  /** Only for a message from a caller. */
  readonly envelope?: CallerEnvelope;
}

/** What a caller's message needs beside its subject and its body, to mean the same when it is sent again. */
export interface CallerEnvelope {
  readonly protobuf: boolean;
  /** The id that it has if its body names none. */
  readonly defaultId: string;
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
  drop(id: string, deletion?: Deletion): Promise<boolean>;
}

/** A store cannot be reached, did not answer in time, or is full. Trying again later may work. */
export class Unavailable extends PawlError {
  constructor(message: string, options?: ErrorOptions) {
    super('UNAVAILABLE', message, options);
  }
}
