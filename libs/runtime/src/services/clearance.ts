import { randomUUID } from 'node:crypto';
import { persist } from '@pawl/broker';
import { deadlineOf, findPending, isQueued, type Run } from '@pawl/kernel';
import { changes } from '../changes.ts';
import type { Core } from '../core.ts';
import { attemptKey, settleKey, type Attempt } from '../jobs.ts';
import { changedTopic } from '../outbox.ts';

/** Decides whether one delivery of a job may make its call. */
export class Clearance {
  private readonly claimant = randomUUID();
  private lookedAt = -Infinity;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'runs' | 'jobs' | 'clock' | 'settings' | 'handover'>,
    private readonly attempt: Attempt,
    private readonly mustNotRepeat: boolean,
  ) {}

  /** Gives the run if the call is to be made now, and nothing if it is settled, given up or someone else's. */
  async obtain(redelivered: boolean, signal: AbortSignal): Promise<Run | undefined> {
    this.lookedAt = this.core.clock.now();
    const known = redelivered ? undefined : await this.core.handover.justAsked(this.attempt);
    const first = known ? this.judge(known) : await this.look();
    const verdict = first === 'unclaimed' ? await this.claim(signal) : first;
    signal.throwIfAborted();
    return verdict;
  }

  /**
   * Whether the call is still to be made, now that it is ready. Another worker may have answered meanwhile if the
   * job was `redelivered`, or if getting ready took so long that its lease may have lapsed.
   */
  async stillHolds(redelivered: boolean, signal: AbortSignal): Promise<boolean> {
    if (!redelivered && this.isFresh()) return true;
    return (await persist(this.core.clock, signal, () => this.look())) !== undefined;
  }

  /** Giving up halfway would leave a claim with no result, and so a question for a person. */
  private async claim(signal: AbortSignal): Promise<Run | undefined> {
    const { broker, jobs, clock } = this.core;
    const { runId, effectId, attempt } = this.attempt;
    const input = { type: 'claim-call', effectId, attempt, by: this.claimant } as const;
    const job = await jobs.input(`${attemptKey(this.attempt)}.${this.claimant}`, { runId, input });
    await persist(clock, signal, () => broker.dispatch([job]));
    for await (const _ of changes(this.core, changedTopic(runId), signal)) {
      const verdict = await persist(clock, signal, () => this.look());
      if (verdict !== 'unclaimed') return verdict;
    }
    return undefined;
  }

  /** A process that was paused while it looked may have lost the job to another, so it looks again. */
  private async look(): Promise<Run | 'unclaimed' | undefined> {
    const { broker, runs, clock } = this.core;
    for (;;) {
      this.lookedAt = clock.now();
      // A result leaves the queue only after it is in the journal, so looking in this order cannot miss it.
      if (await broker.queues.holds('reducer.inputs', settleKey(this.attempt))) return undefined;
      const run = await runs.load(this.attempt.runId);
      if (this.isFresh()) return run && this.judge(run);
    }
  }

  private isFresh(): boolean {
    return this.core.clock.now() - this.lookedAt < (this.core.settings.leaseSeconds * 1000) / 2;
  }

  private judge(run: Run): Run | 'unclaimed' | undefined {
    const call = findPending(run, this.attempt.effectId);
    if (call?.attempt !== this.attempt.attempt) return undefined;
    // The run is about to fail, even if its timer is late.
    if (this.core.clock.now() >= (deadlineOf(run) ?? Infinity)) return undefined;
    if (call.claimedBy === this.claimant) return run;
    if (!isQueued(call)) return undefined;
    return this.mustNotRepeat || call.claimedBy !== undefined ? 'unclaimed' : run;
  }
}
