import type { Clock } from '@pawl/broker';
import { findPending, isQueued, type Outcome, type Run } from '@pawl/kernel';
import { asReceived } from '@pawl/protocol';
import type { Attempt } from './jobs.ts';
import { REQUEUE_AFTER_MS, type Runs } from './runs.ts';

/** Safely short of the time after which a second copy of a job can exist. */
const ONLY_COPY_MS = REQUEUE_AFTER_MS * 0.8;

/** What a reducer and the workers in its process tell each other directly. Whatever it declines takes the broker. */
export class Handover {
  private hasReducer = false;
  private lastAbortAt = -Infinity;

  constructor(
    private readonly runs: Runs,
    private readonly clock: Clock,
  ) {}

  /** Says that this process has a reducer, and so may write to journals. */
  open(): void {
    this.hasReducer = true;
  }

  /** Says that some run gave up on a call, which another process may have decided. */
  heardAbort(): void {
    this.lastAbortAt = this.clock.now();
  }

  /**
   * The run, if this process asked for the call so lately that its job can have no other copy.
   * Then nobody has answered the job's first delivery, and its worker need not look.
   */
  async justAsked({ runId, effectId }: Attempt): Promise<Run | undefined> {
    const appended = this.hasReducer ? await this.runs.lastAppended(runId) : undefined;
    if (!appended?.state || appended.at <= this.lastAbortAt) return undefined;
    const { before, state, at } = appended;
    const age = this.clock.now() - at;
    const isNew = findPending(state, effectId) && !(before && findPending(before, effectId));
    return isNew && age >= 0 && age < ONLY_COPY_MS ? state : undefined;
  }

  /**
   * Records a call's success, and says whether that worked. The call's own job
   * stands behind the append, so it is made only while the run still counts on that job.
   * The job of a retry cannot stand there: the result recalls it, since it may be an earlier attempt's.
   */
  async record({ runId, effectId, attempt }: Attempt, outcome: Outcome<unknown>): Promise<boolean> {
    if (!this.hasReducer || !outcome.ok || attempt > 1) return false;
    const insist = (run: Run | undefined): void => {
      const call = run && findPending(run, effectId);
      if (call?.attempt !== attempt || !isQueued(call) || call.claimedBy !== undefined)
        throw new Error('The run has moved on.');
    };
    try {
      const input = { type: 'settle', effectId, attempt, outcome: asReceived(outcome) } as const;
      await this.runs.apply(runId, input, { deliveries: 1, insist });
      return true;
    } catch {
      // Queued, the result meets the same fault where it is retried and reported, or repairs what was left undone.
      return false;
    }
  }
}
