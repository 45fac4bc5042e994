import { once } from 'node:events';
import { every, persist, TransientMap, type Job } from '@pawl/broker';
import { effectKey, findPending, messageOf, type Outcome, type Run, type TraceContext } from '@pawl/kernel';
import { ABORT_TOPIC, decodeAbort, decodeCallJob, type CallJob } from '@pawl/protocol';
import type { Feed } from '../consumer.ts';
import type { Core } from '../core.ts';
import { attemptKey } from '../jobs.ts';
import type { Pass, Throttle, Throttled } from '../quotas/throttle.ts';
import { Turns } from '../turns.ts';
import { Clearance } from './clearance.ts';

/** An executor's leave to make one call. */
export interface Permit {
  readonly signal: AbortSignal;
  /** To be awaited just before the call goes out. Aborts the signal if it is no longer to be made. Never rejects. */
  readonly confirm: () => Promise<void>;
  /** The call's place in its run's trace. */
  readonly trace?: TraceContext;
}

/** Aborts the call if the answer is no. A question that fails leaves it be. */
type AbortUnless = (wanted: Promise<boolean>) => Promise<void>;

/** Makes one kind of call. Failure is data: `execute` rejects only if the signal aborts or the broker fails. */
export interface Executor extends Throttled {
  readonly slots: number;
  mustNotRepeat?(call: CallJob): Promise<boolean>;
  execute(call: CallJob, run: Run, permit: Permit): Promise<Outcome<unknown>>;
}

const WITHDRAWN = new DOMException('The run has withdrawn the call.', 'AbortError');

/** A job that comes back this often is probably what kills its workers. */
const MOST_DELIVERIES = 3;
const WORKERS_LOST: Outcome = {
  ok: false,
  error: {
    code: 'WORKER_LOST',
    message: `${MOST_DELIVERIES} workers in a row took this call and gave no result.`,
  },
  retry: 'slow',
};

/** Why a delivery gives no outcome. Unless its run has withdrawn the call, another worker may have answered it. */
type Unmade = 'withdrawn' | 'unwanted';

/** What model and tool workers share: call only while the run waits for it, and report the result durably. */
export class Worker {
  readonly feed: Feed;
  private readonly inFlight = new TransientMap<AbortController, string>();
  private readonly turns = new Turns();

  constructor(
    private readonly core: Pick<
      Core,
      'broker' | 'values' | 'runs' | 'jobs' | 'clock' | 'log' | 'settings' | 'observer' | 'handover'
    >,
    private readonly executor: Executor,
    private readonly throttle?: Throttle,
  ) {
    this.feed = {
      sources: executor.queues.map((queue) => core.broker.queues.source(queue)),
      slots: executor.slots,
      throttled: throttle && (() => throttle.counts()),
    };
  }

  /** Aborts the calls that their runs give up on, and hears what other workers say of quotas, until the signal aborts. */
  async watchAborts(signal: AbortSignal): Promise<void> {
    const stopListening = this.core.broker.listen(ABORT_TOPIC, (body) => {
      const { runId, effectId } = decodeAbort(body);
      this.core.handover.heardAbort();
      const aborted = effectKey(runId, effectId);
      for (const [controller, key] of this.inFlight.entries())
        if (key === aborted) controller.abort(WITHDRAWN);
      this.throttle?.dismiss(aborted);
    });
    const stopThrottle = this.throttle?.listen();
    await once(signal, 'abort');
    stopThrottle?.();
    stopListening();
  }

  /** After an outage a job can come back to the worker that still has it. The copy waits, then finds it settled. */
  async handle(job: Job, stopping: AbortSignal): Promise<void> {
    const call = await decodeCallJob(this.core.values, job.body);
    await this.turns.take(attemptKey(call), () => this.attempt(call, job, stopping));
  }

  private async attempt(call: CallJob, { deliveries }: Job, stopping: AbortSignal): Promise<void> {
    const { throttle } = this;
    const excused = deliveries > MOST_DELIVERIES ? await throttle?.excuses.before(call, deliveries) : 0;
    const poisoned = deliveries - (excused ?? 0) > MOST_DELIVERIES;
    // The turn comes before the claim, or a job that is handed back while it waits would become a question.
    const pass = poisoned || throttle?.isIdle ? undefined : await throttle?.admit(call, deliveries);
    let made: Outcome<unknown> | Unmade = 'unwanted';
    try {
      made = await this.make(call, { deliveries, poisoned, pass }, stopping);
    } finally {
      pass?.end(typeof made === 'string' ? undefined : made);
    }
    // Giving the job back now would mean making the call again.
    await persist(this.core.clock, stopping, () => this.report(call, made, deliveries));
  }

  private async report(call: CallJob, made: Outcome<unknown> | Unmade, deliveries: number): Promise<void> {
    const { broker, jobs, handover } = this.core;
    if (typeof made !== 'string') {
      if (!(await handover.record(call, made))) await broker.dispatch([await jobs.settle(call, made)]);
    } else if (deliveries > 1 || (made === 'unwanted' && !(await this.isWanted(call)))) {
      // Another taker, earlier or later, may have recorded the result, and died before it had dispatched what follows.
      await broker.dispatch([await jobs.repair(call, deliveries)]);
    }
  }

  private make(
    call: CallJob,
    { deliveries, poisoned, pass }: { deliveries: number; poisoned: boolean; pass?: Pass },
    stopping: AbortSignal,
  ): Promise<Outcome<unknown> | Unmade> {
    return this.whileWanted(call, stopping, async (signal, abortUnless) => {
      const single = !poisoned && ((await this.executor.mustNotRepeat?.(call)) ?? false);
      const clearance = new Clearance(this.core, call, single);
      const run = await clearance.obtain(deliveries > 1, signal);
      const confirm = async (): Promise<void> => {
        await abortUnless(clearance.stillHolds(deliveries > 1, signal));
        pass?.markSent();
      };
      if (!run) return 'unwanted';
      if (poisoned) return WORKERS_LOST;
      pass?.markSent();
      const outcome = await this.core.observer.call(call, run, (trace) =>
        this.executor.execute(call, run, { signal, confirm, trace }),
      );
      if (!outcome.ok) this.throttle?.heed(call, run, outcome);
      return outcome;
    });
  }

  /** Ends early once the run no longer waits for the call, and throws if this process is stopping. */
  private async whileWanted<T>(
    call: CallJob,
    stopping: AbortSignal,
    work: (signal: AbortSignal, abortUnless: AbortUnless) => Promise<T>,
  ): Promise<T | Unmade> {
    const { clock, settings, log } = this.core;
    stopping.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    stopping.addEventListener('abort', abort);
    this.inFlight.set(controller, effectKey(call.runId, call.effectId));
    const abortUnless: AbortUnless = async (wanted) => {
      try {
        if (!(await wanted)) abort();
      } catch (error) {
        log.warn({ runId: call.runId, error: messageOf(error) }, 'Cannot check on a call.');
      }
    };
    // An abort is a signal, and is lost on a worker that is reconnecting.
    const stopChecking = every(
      clock,
      settings.leaseSeconds * 1000,
      () => void abortUnless(this.isWanted(call)),
    );
    try {
      return await work(controller.signal, abortUnless);
    } catch (error) {
      if (!controller.signal.aborted || stopping.aborted) throw error;
      return controller.signal.reason === WITHDRAWN ? 'withdrawn' : 'unwanted';
    } finally {
      stopChecking();
      stopping.removeEventListener('abort', abort);
      this.inFlight.delete(controller);
    }
  }

  private async isWanted({ runId, effectId }: CallJob): Promise<boolean> {
    const run = await this.core.runs.load(runId);
    return run !== undefined && findPending(run, effectId) !== undefined;
  }
}
