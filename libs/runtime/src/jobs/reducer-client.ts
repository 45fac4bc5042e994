import { PawlError, type Failure, type Outcome, type Pause } from '@pawl/kernel';
import type { Broker, Clock } from '@pawl/ports';
import { asReceived, type ReducerJob } from '@pawl/protocol';
import { requireBroker } from '../require-broker.ts';
import { startKey } from '../runs/queued-starts.ts';
import { attemptKey, settleKey, type Attempt, type Jobs } from './jobs.ts';
import { ask } from './receipts.ts';

export interface LocalReducer {
  /** Gives the refusal of an input that was refused. */
  reduce(job: ReducerJob): Promise<Failure | undefined>;
}

/** What a worker tells the reducer of an attempt at a call. */
export interface CallReporter {
  /** Whether a result is on its way to the journal. */
  hasQueuedResult(attempt: Attempt): Promise<boolean>;
  /** Asks to be the only one that makes the attempt. The journal has the answer, now or soon. */
  claim(attempt: Attempt, by: string): Promise<void>;
  /** Resolves once the outcome cannot be lost. */
  report(attempt: Attempt, outcome: Outcome<unknown>): Promise<void>;
}

/** Takes inputs to a reducer: by a plain call if this process has one, and otherwise through the reducers' queue. */
export class ReducerClient implements CallReporter {
  private local?: LocalReducer;

  constructor(
    private readonly ports: { readonly broker?: Broker; readonly clock: Clock },
    private readonly jobs: Jobs,
  ) {}

  /** A reducer of this process calls this once it is ready for work. */
  connect(reducer: LocalReducer): void {
    this.local = reducer;
  }

  /**
   * Resolves once the input has been decided, and throws its refusal if it was refused.
   * False means that it is queued, and that no reducer has answered in time.
   */
  async ask(runId: string, input: ReducerJob['input']): Promise<boolean> {
    // The starts of a conversation take their order from the queue, where there is one.
    const isOrdered = input.type === 'start' && input.start.conversationId !== undefined;
    // An erasure must be able to see a fork that is being made.
    const local = (isOrdered || input.type === 'fork') && this.ports.broker ? undefined : this.local;
    if (local) {
      const refusal = await local.reduce({ runId, input });
      if (refusal) throw PawlError.of(refusal);
      return true;
    }
    return ask(requireBroker(this.ports, 'queues'), (replyTo) => {
      const key = input.type === 'start' ? startKey(input.start, replyTo) : replyTo;
      return this.jobs.input(key, { runId, replyTo, input });
    });
  }

  hasQueuedResult(attempt: Attempt): Promise<boolean> {
    return this.ports.broker?.queues.holds('reducer.inputs', settleKey(attempt)) ?? Promise.resolve(false);
  }

  /** Tells the run that a pause holds the attempt. Resolves once that cannot be lost. */
  pause(of: Attempt, pause: Pause): Promise<void> {
    const { runId, effectId, attempt, scheduling: flow } = of;
    return this.send(`${attemptKey(of)}.pause`, {
      runId,
      flow,
      input: { type: 'pause-call', effectId, attempt, pause },
    });
  }

  claim({ runId, effectId, attempt, scheduling: flow }: Attempt, by: string): Promise<void> {
    const key = `${attemptKey({ runId, effectId, attempt })}.${by}`;
    return this.send(key, { runId, flow, input: { type: 'claim-call', effectId, attempt, by } });
  }

  report({ runId, effectId, attempt, scheduling: flow }: Attempt, outcome: Outcome<unknown>): Promise<void> {
    const input = {
      type: 'settle',
      effectId,
      attempt,
      outcome: this.local ? asReceived(outcome) : outcome,
    } as const;
    return this.send(settleKey({ runId, effectId, attempt }), { runId, flow, input });
  }

  /**
   * Resolves once the input cannot be lost. One that cannot be applied at once is queued, where it is tried again and
   * a lasting fault is reported. On a host without queues the error is thrown, and the sender tries again.
   */
  async send(key: string, job: ReducerJob): Promise<void> {
    const isApplied = await this.local?.reduce(job).then(
      () => true,
      (error: unknown) => {
        if (!this.ports.broker) throw error;
        return false;
      },
    );
    if (!isApplied)
      await requireBroker(this.ports, 'queues').broker.dispatch([await this.jobs.input(key, job)]);
  }
}
