import { randomUUID } from 'node:crypto';
import { findPending, isCall, type ClaimCallInput } from '@pawl/kernel';
import { attemptCarriedBy } from '@pawl/protocol';
import {
  ancestorsOf,
  currentIndex,
  findPause,
  pauseKey,
  PreCallCheck,
  requireBroker,
  StillNeeded,
  type BaseCore,
  type CoreOf,
} from '@pawl/runtime';

const RUNS_AT_ONCE = 256;

/** The reducer's part in pauses. Pawl's own workers hold a call themselves, when they check it. */
export class PausedCalls {
  constructor(
    private readonly core: Pick<BaseCore, 'broker' | 'index' | 'indexer' | 'jobs' | 'registry' | 'reducer'> &
      CoreOf<typeof PreCallCheck>,
  ) {}

  /** Brings the runs in line with a pause that was placed or lifted. */
  async applyChange(target: string): Promise<void> {
    try {
      const isPaused = (await this.core.pauses.inForce()).has(target);
      await (isPaused ? this.withdrawExternalJobs() : this.releaseRuns(target));
    } catch (error) {
      throw new StillNeeded(error);
    }
  }

  /** Lets go the calls of a run whose pauses have been lifted. */
  async resume(runId: string): Promise<void> {
    const { pauses, runs } = this.core;
    await runs.apply(runId, { type: 'resume-calls', stillPaused: [...(await pauses.inForce()).keys()] });
  }

  /** A claim may have waited in the queue while a pause was placed, and an external worker makes no other check. */
  async holdBeforeClaim(runId: string, { effectId, attempt }: ClaimCallInput): Promise<void> {
    const { broker, pauses, runs } = this.core;
    const inForce = broker && (await pauses.inForce());
    const run = inForce?.size ? await runs.load(runId) : undefined;
    const call = run && findPending(run, effectId);
    if (!inForce || !call || !isCall(call) || call.claimedBy !== undefined) return;
    const pause = findPause(inForce, call, [run, ...(await ancestorsOf(runs, run.start))]);
    if (pause) await runs.apply(runId, { type: 'pause-call', effectId, attempt, pause });
  }

  /**
   * A call that was held before the pause was lifted is in the index. One that is held later is not missed either,
   * because the entry that holds it has its run check on the pause.
   */
  private async releaseRuns(target: string): Promise<void> {
    const { broker, jobs } = requireBroker(this.core, 'pauses');
    const ids = await (await currentIndex(this.core)).watchers(pauseKey(target));
    while (ids.length > 0) {
      const orders = ids
        .splice(0, RUNS_AT_ONCE)
        .map((runId) => jobs.input(`${runId}.resume.${randomUUID()}`, { runId, input: { type: 'resume' } }));
      await broker.dispatch(await Promise.all(orders));
    }
  }

  /** A call that must not repeat is left to be held at its claim, since a worker that does not claim may be making it. */
  private async withdrawExternalJobs(): Promise<void> {
    const { broker, registry, reducer } = requireBroker(this.core, 'pauses');
    for (const namespace of await registry.externalNamespaces()) {
      for await (const { body } of broker.queues.find(`tool.${namespace}`, '*.*.*')) {
        const attempt = attemptCarriedBy(body);
        if (attempt && !attempt.mustNotRepeat)
          await new PreCallCheck(this.core, reducer, attempt).waitingRun();
      }
    }
  }
}
