import { randomUUID } from 'node:crypto';
import type { ClaimCallInput } from '@pawl/kernel';
import type { QueueName } from '@pawl/ports';
import { attemptCarriedBy, type CallJob } from '@pawl/protocol';
import {
  ancestorsOf,
  attemptKey,
  currentIndex,
  pauseHolding,
  pauseKey,
  PreCallCheck,
  requireBroker,
  StillNeeded,
  type BaseCore,
  type CoreOf,
} from '@pawl/runtime';

const RUNS_AT_ONCE = 256;
const JOBS_AT_ONCE = 32;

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
    if (!inForce || !run) return;
    const pause = pauseHolding(inForce, run, await ancestorsOf(runs, run.start), effectId);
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

  /**
   * A job that must not repeat stays if it has been taken, since a worker that does not claim may be making the call.
   * Workers take the oldest jobs first, so this starts from the newest, and seldom races one for a job.
   */
  private async withdrawExternalJobs(): Promise<void> {
    const { broker, registry } = requireBroker(this.core, 'pauses');
    for (const namespace of await registry.externalNamespaces()) {
      const queue = `tool.${namespace}` as const;
      const jobs = [];
      for await (const { body, sequence = 0 } of broker.queues.find(queue, '*.*.*')) {
        const call = attemptCarriedBy(body);
        if (call) jobs.push({ call, sequence });
      }
      while (jobs.length > 0) {
        const takenThrough = (await broker.queues.takenThrough?.(queue)) ?? Infinity;
        const withdrawable = jobs
          .splice(-JOBS_AT_ONCE)
          .filter(({ call, sequence }) => !call.mustNotRepeat || sequence > takenThrough);
        await Promise.all(withdrawable.map(({ call }) => this.withdrawIfHeld(queue, call)));
      }
    }
  }

  /** The entry that holds a call recalls its job too, but only when the relay comes to it. */
  private async withdrawIfHeld(queue: QueueName, call: CallJob): Promise<void> {
    const { broker, reducer } = requireBroker(this.core, 'pauses');
    if (await new PreCallCheck(this.core, reducer, call).waitingRun()) return;
    await broker.dispatch([{ kind: 'recall', queue, key: attemptKey(call) }]);
  }
}
