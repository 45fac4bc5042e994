import { once } from 'node:events';
import { every, persist, type Job, type QueueName } from '@pawl/broker';
import { effectKey, findPending, isQueued, messageOf, type Outcome, type Run } from '@pawl/kernel';
import { ABORT_TOPIC, decodeAbort, decodeCallJob, type CallJob } from '@pawl/protocol';
import type { Feed } from '../consumer.ts';
import type { Core } from '../core.ts';
import { attemptKey, settleKey } from '../jobs.ts';
import { Turns } from '../turns.ts';

/** Makes one kind of call. Failure is data: `execute` rejects only if the signal aborts or the broker fails. */
export interface Executor {
  readonly queues: readonly QueueName[];
  readonly slots: number;
  execute(call: CallJob, run: Run, signal: AbortSignal): Promise<Outcome<unknown>>;
}

/** A job that comes back this often is probably what kills its workers. */
const MOST_DELIVERIES = 3;
const WORKERS_LOST: Outcome = {
  ok: false,
  error: {
    code: 'WORKER_LOST',
    message: `${MOST_DELIVERIES} workers in a row took this call and gave no result.`,
  },
  retry: 'transient',
};

/** What model and tool workers share: call only while the run waits for it, and report the result durably. */
export class Worker {
  readonly feed: Feed;
  private readonly inFlight = new Map<AbortController, string>();
  private readonly turns = new Turns();

  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'runs' | 'jobs' | 'clock' | 'log' | 'settings'>,
    private readonly executor: Executor,
  ) {
    this.feed = {
      sources: executor.queues.map((queue) => core.broker.queues.source(queue)),
      slots: executor.slots,
    };
  }

  /** Aborts the calls that their runs give up on, until the signal aborts. */
  async watchAborts(signal: AbortSignal): Promise<void> {
    const stopListening = this.core.broker.listen(ABORT_TOPIC, (body) => {
      const { runId, effectId } = decodeAbort(body);
      const aborted = effectKey(runId, effectId);
      for (const [controller, key] of this.inFlight) if (key === aborted) controller.abort();
    });
    await once(signal, 'abort');
    stopListening();
  }

  /** After an outage a job can come back to the worker that still has it. The copy waits, then finds it settled. */
  async handle(job: Job, stopping: AbortSignal): Promise<void> {
    const call = await decodeCallJob(this.core.values, job.body);
    await this.turns.take(attemptKey(call), () => this.attempt(call, job, stopping));
  }

  private async attempt(call: CallJob, { deliveries }: Job, stopping: AbortSignal): Promise<void> {
    const { broker, jobs, clock } = this.core;
    const outcome = await this.whileWanted(call, stopping, async (signal) => {
      // A result leaves the queue only after it is in the journal, so looking in this order cannot miss it.
      if (await broker.queues.holds('reducer.inputs', settleKey(call))) return undefined;
      const run = await this.waitingRun(call);
      if (!run) return undefined;
      signal.throwIfAborted();
      return deliveries > MOST_DELIVERIES ? WORKERS_LOST : this.executor.execute(call, run, signal);
    });
    // Giving the job back now would mean making the call again.
    if (outcome)
      await persist(clock, stopping, async () => broker.dispatch([await jobs.settle(call, outcome)]));
  }

  /** Gives nothing if the run gave up on the call, and throws if this process is stopping. */
  private async whileWanted<T>(
    call: CallJob,
    stopping: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const { clock, settings, log } = this.core;
    stopping.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    stopping.addEventListener('abort', abort);
    this.inFlight.set(controller, effectKey(call.runId, call.effectId));
    // An abort is a signal, and is lost on a worker that is reconnecting.
    const stopChecking = every(clock, settings.leaseSeconds * 1000, () => {
      this.waitingRun(call).then(
        (run) => run ?? abort(),
        (error: unknown) =>
          log.warn({ runId: call.runId, error: messageOf(error) }, 'Cannot check on a call.'),
      );
    });
    try {
      return await work(controller.signal);
    } catch (error) {
      if (controller.signal.aborted && !stopping.aborted) return undefined;
      throw error;
    } finally {
      stopChecking();
      this.inFlight.delete(controller);
    }
  }

  private async waitingRun({ runId, effectId, attempt }: CallJob): Promise<Run | undefined> {
    const run = await this.core.runs.load(runId);
    const effect = run && findPending(run, effectId);
    return effect && isQueued(effect) && effect.attempt === attempt ? run : undefined;
  }
}
