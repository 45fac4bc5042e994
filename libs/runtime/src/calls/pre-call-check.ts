import { randomUUID } from 'node:crypto';
import { deadlineOf, findPending, isCall, isQueued, type Pause, type Run } from '@pawl/kernel';
import { retryOutages } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';
import type { Attempt } from '../jobs/jobs.ts';
import type { CallReporter } from '../jobs/reducer-client.ts';
import { findPause, type PausesInForce } from '../pauses/pauses.ts';
import { ancestorsOf, isCutOff } from '../runs/ancestors.ts';
import { changes } from '../runs/changes.ts';
import { changedTopic } from '../runs/outbox.ts';

/** Decides whether one delivery of a job may make its call. A job says what was once wanted; the journal says what is. */
export class PreCallCheck {
  private claimant?: string;
  private checkedAt = -Infinity;

  constructor(
    private readonly core: Pick<
      BaseCore,
      'store' | 'broker' | 'runs' | 'pauses' | 'reducer' | 'clock' | 'settings'
    >,
    private readonly reporter: CallReporter,
    private readonly attempt: Attempt,
  ) {}

  /**
   * The run, if it still waits for this attempt, no result is on its way, and no ancestor has given the run up.
   * If a pause covers the attempt, the run is told so instead.
   */
  async waitingRun(): Promise<Run | undefined> {
    const { runs, pauses, reducer, broker, clock } = this.core;
    // A process that was frozen while it checked may have lost the job to another, so it checks again.
    for (;;) {
      this.checkedAt = clock.now();
      // A result leaves the queue only after it is in the journal, so checking in this order cannot miss it.
      if (await this.reporter.hasQueuedResult(this.attempt)) return undefined;
      const [run, inForce] = await Promise.all([runs.load(this.attempt.runId), broker && pauses.inForce()]);
      const ancestors = run?.start.parent ? await ancestorsOf(runs, run.start) : [];
      if (!this.isRecent()) continue;
      if (!run || !this.waitsFor(run) || isCutOff(run.start.id, ancestors)) return undefined;

      // The reducer checks a claim against the pauses itself.
      const pause =
        inForce && this.claimant === undefined
          ? pauseHolding(inForce, run, ancestors, this.attempt.effectId)
          : undefined;
      if (!pause) return run;
      await reducer.pause(this.attempt, pause);
      return undefined;
    }
  }

  /**
   * Claims a call that must not repeat, and gives the run if the claim won.
   * It outlasts an outage, since giving up halfway would leave a claim with no result, and so a question for a person.
   */
  async claim(signal: AbortSignal): Promise<Run | undefined> {
    const { clock } = this.core;
    const { runId, effectId } = this.attempt;
    const claimant = (this.claimant = randomUUID());
    const send = (): Promise<void> =>
      retryOutages(clock, signal, () => this.reporter.claim(this.attempt, claimant));
    await send();
    let checks = 0;
    for await (const _ of changes(this.core, changedTopic(runId), signal)) {
      const run = await retryOutages(clock, signal, () => this.waitingRun());
      if (!run || findPending(run, effectId)?.claimedBy === claimant) return run;
      // No entry records a claim that is still queued, so only its sender can replace one that was lost.
      if (++checks > 1) await send();
    }
    return undefined;
  }

  /**
   * Whether the call is still to be made, now that it is ready to go out. Another worker may have answered meanwhile
   * if the job was `redelivered`, or if getting ready took so long that its lease may have lapsed.
   */
  async confirm(redelivered: boolean, signal: AbortSignal): Promise<boolean> {
    if (!redelivered && this.isRecent()) return true;
    return (await retryOutages(this.core.clock, signal, () => this.waitingRun())) !== undefined;
  }

  private isRecent(): boolean {
    return this.core.clock.now() - this.checkedAt < (this.core.settings.leaseSeconds * 1000) / 2;
  }

  private waitsFor(run: Run): boolean {
    const call = findPending(run, this.attempt.effectId);
    if (call?.attempt !== this.attempt.attempt) return false;
    // The run is about to fail, even if its timer is late.
    if (this.core.clock.now() >= (deadlineOf(run) ?? Infinity)) return false;
    return isQueued(call) || (this.claimant !== undefined && call.claimedBy === this.claimant);
  }
}

/** The pause that holds a run's call. One that is claimed has begun, so none holds it. */
export function pauseHolding(
  inForce: PausesInForce,
  run: Run,
  ancestors: readonly Run[],
  effectId: string,
): Pause | undefined {
  const call = findPending(run, effectId);
  if (!call || !isCall(call) || call.claimedBy !== undefined) return undefined;
  return findPause(inForce, call, [run, ...ancestors]);
}
