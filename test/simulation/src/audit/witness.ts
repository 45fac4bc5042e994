import type { RunView } from '@pawl/kernel';
import type { Dispatch } from '@pawl/ports';
import type { TaskAction } from '@pawl/protocol';
import type { ErasureSubject } from '@pawl/runtime';
import type { Order } from '../workload/order.ts';

/** Ticks put everything that is witnessed in one order, even within a millisecond. */
interface Seen {
  readonly tick: number;
}

/** A call as the model or the tool saw it begin. */
export interface CallSeen extends Seen {
  readonly process: string;
  readonly runId: string;
  readonly effectId: string;
}

export interface ModelCallSeen extends CallSeen {
  /** Counts from 0. */
  readonly turn: number;
  /** The scripts of the runs that came before in its transcript. */
  readonly earlier: readonly string[];
}

export interface ToolCallSeen extends CallSeen {
  /** Names the step of the script. */
  readonly label: string;
  readonly idempotencyKey: string;
}

/** A worker's time with one delivery of a job. */
export interface Custody extends Seen {
  readonly process: string;
  readonly key: string;
  until?: number;
}

/** What a person asked of a task. The comment is unique, and so finds the request behind a decision. */
export interface ActionSeen {
  readonly taskId: string;
  readonly action: TaskAction;
  readonly by: string;
  readonly comment: string;
  confirmed?: boolean;
}

/** From when a pause was confirmed, until the operator asked to lift it. */
export interface PauseSeen extends Seen {
  readonly target: string;
  until?: number;
}

/** One request for a new run, over HTTP or NATS. */
export interface Knock extends Seen {
  readonly id: string;
  readonly at: number;
  /** Whether it was answered with `STORE_FULL`. */
  refused?: boolean;
}

/** From when a process asked how full the store is, until it heard, gave up or died. */
export interface MeasureSeen {
  readonly from: number;
  until?: number;
  sawLimit?: boolean;
}

/** Something that a store holds of a run. */
export interface Holding {
  readonly runId: string;
  readonly what: string;
}

/** One request for an erasure. It has no status if it met an outage. */
export interface ErasureSeen extends Seen {
  readonly subject: ErasureSubject;
  status?: 'erased' | 'pending' | 'absent';
  /** When the answer `erased` came, and all that the stores then held. */
  report?: Seen & { readonly held: readonly Holding[] };
}

/** The outside ledger: all that the servers, the model, the tools and the people saw. No service can reach it. */
export class Witness {
  readonly appends: (Seen & { at: number; log: string; bytes: Uint8Array })[] = [];
  readonly retirements: (Seen & { at: number; log: string })[] = [];
  readonly blobs = new Map<string, Uint8Array>();
  readonly reads: (Seen & { process: string; log: string })[] = [];
  readonly dispatches: (Seen & { dispatch: Dispatch })[] = [];
  /** The jobs that were in a stream when it was lost. */
  readonly lostJobs: (Seen & { key: string })[] = [];
  /** What was published on the result subjects. */
  readonly answers: (Seen & { run: RunView; refusal: boolean })[] = [];
  /** The subjects whose results a sweeper has deleted. */
  readonly forgotten = new Set<string>();
  readonly custodies: Custody[] = [];
  readonly modelCalls: ModelCallSeen[] = [];
  readonly toolCalls: ToolCallSeen[] = [];
  readonly actions: ActionSeen[] = [];
  readonly pauses: PauseSeen[] = [];
  readonly knocks: Knock[] = [];
  readonly measures: MeasureSeen[] = [];
  readonly erasures: ErasureSeen[] = [];
  readonly cancels: (Seen & { runId: string })[] = [];
  /** Each start that was accepted. */
  readonly starts: (Seen & { id: string; order: Order; door: 'http' | 'nats' })[] = [];
  /** How each request over HTTP that waited for a run's end was answered. */
  readonly responses: { id: string; order: Order; run?: RunView; code?: string }[] = [];
  /** Errors that no injected fault explains. */
  readonly surprises: string[] = [];
  private ticks = 0;

  hasExpired(runId: string): boolean {
    return this.retirements.some(({ log }) => log === `run.${runId}`);
  }

  tick(): number {
    return ++this.ticks;
  }
}
