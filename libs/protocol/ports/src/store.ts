import type { Blobs } from './blobs.ts';
import type { Signal } from './dispatch.ts';
import type { Journal } from './journal.ts';

/** Messages that reach whoever listens at this moment. None is kept, and an outage loses them. */
export interface Signals {
  dispatch(signals: readonly Signal[]): Promise<void>;
  /** Hears the signals of one topic until the returned function is called. */
  listen(topic: string, listener: (body: Uint8Array) => void): () => void;
}

/** What every host keeps its runs in. PostgreSQL implements just this, and a `Broker` adds to it. */
export interface Store extends Signals {
  readonly journal: Journal;
  readonly blobs: Blobs;

  /** Resolves when the store has first been reached and set up. Until then, its operations throw. */
  readonly opened: Promise<void>;
  /** Whether the store answers reads and writes, as far as is known. One that is only full does. */
  isReady(): boolean;
  /** Completes the writes and acknowledgements under way, then lets go of every resource. */
  close(): Promise<void>;
}
