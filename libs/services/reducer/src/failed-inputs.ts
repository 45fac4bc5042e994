import { CONVERSATION } from '@pawl/agent';
import { cut, findPending, isCall, LIMITS, messageOf, type Failure, type Run } from '@pawl/kernel';
import type { Job } from '@pawl/ports';
import type { JobTarget } from '@pawl/protocol';
import { hasUsedQuickRetries, isLasting, StillNeeded, type BaseCore } from '@pawl/runtime';

/**
 * Keeps a failing input from becoming a dead letter while a live run needs it, and shows an incident on that run.
 * The input stays on its queue, and is tried until it works or the run ends.
 */
export class FailedInputs {
  constructor(private readonly core: Pick<BaseCore, 'runs' | 'conversations'>) {}

  /** Does the work of a job. `targetOf` is only asked about a job that has failed. */
  async guard<T>(job: Job, targetOf: () => JobTarget | undefined, work: () => Promise<T>): Promise<T> {
    let result: T;
    try {
      result = await work();
    } catch (error) {
      const target = isLasting(error, job) ? targetOf() : undefined;
      // A run that cannot even be read may well be live.
      const isNeeded = target && (await this.showIncident(target, error, job).catch(() => true));
      throw isNeeded ? new StillNeeded(error) : error;
    }
    const target = hasUsedQuickRetries(job) ? targetOf() : undefined;
    const waiter = target && (await this.findWaiter(target));
    if (waiter?.run.stall) await this.core.runs.apply(waiter.run.start.id, { type: 'stall' });
    return result;
  }

  /** False if no live run needs the input. */
  private async showIncident(target: JobTarget, cause: unknown, { deliveries }: Job): Promise<boolean> {
    const waiter = await this.findWaiter(target);
    if (!waiter) return false;
    const { run, effectId = run.pending[0]?.id ?? '' } = waiter;
    const stall = { effectId, error: stallFailure(target, cause), attempts: deliveries };
    await this.core.runs.apply(run.start.id, { type: 'stall', stall });
    return true;
  }

  /** The live run that an input holds up: the one that it is for, a new child's parent, or the next in a conversation. */
  private async findWaiter(target: JobTarget): Promise<{ run: Run; effectId?: string } | undefined> {
    const { type, runId, effectId, conversationId } = target;
    if (type === 'leave' && conversationId !== undefined) {
      const line = await this.core.conversations.line(conversationId);
      if (!line.includes(runId)) return undefined;
      const next = await this.loadLive(line.find((id) => id !== runId));
      // With nobody behind it, the run that has ended still holds up whichever comes next.
      const run = next ?? (await this.core.runs.load(runId));
      return run && { run, effectId: CONVERSATION };
    }
    const split = runId.lastIndexOf('~');
    const parent = type === 'start' && split > 0 ? await this.loadLive(runId.slice(0, split)) : undefined;
    if (parent && findPending(parent, runId.slice(split + 1)))
      return { run: parent, effectId: runId.slice(split + 1) };

    const run = await this.loadLive(runId);
    if (!run || effectId === undefined) return run && { run };
    const effect = findPending(run, effectId);
    // A call can be made again, so its run does not depend on this very result.
    return effect && !(type === 'settle' && isCall(effect)) ? { run, effectId } : undefined;
  }

  private async loadLive(id: string | undefined): Promise<Run | undefined> {
    const run = id === undefined ? undefined : await this.core.runs.load(id);
    return run?.end ? undefined : run;
  }
}

function stallFailure({ type = 'unknown' }: JobTarget, cause: unknown): Failure {
  const message = `A job (${type}) that the run waits for keeps failing, and is being tried again: ${messageOf(cause)}`;
  return { code: 'INPUT_STALLED', message: cut(message, LIMITS.errorChars) };
}
