import { once } from 'node:events';
import {
  cut,
  effectKey,
  findPending,
  LIMITS,
  messageOf,
  type Outcome,
  type Run,
  type TraceContext,
} from '@pawl/kernel';
import { every, retryOutages, TransientMap, type Job } from '@pawl/ports';
import {
  ABORT_TOPIC,
  attemptNamedBy,
  decodeAbort,
  decodeCallJob,
  schedulingOfCallJob,
  toolCallOf,
  type CallJob,
} from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import type { Feed } from '../jobs/consumer.ts';
import { isLasting, StillNeeded } from '../jobs/failures.ts';
import { attemptKey } from '../jobs/jobs.ts';
import type { CallReporter } from '../jobs/reducer-client.ts';
import { KeyedMutex } from '../keyed-mutex.ts';
import type { QuotaGrant, Throttle, Throttled } from '../quotas/throttle.ts';
import { requireBroker } from '../require-broker.ts';
import { PreCallCheck } from './pre-call-check.ts';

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

/** What a worker has while one delivery of a job is in its hands. */
interface Custody {
  readonly redelivered: boolean;
  readonly grant: QuotaGrant | undefined;
  readonly signal: AbortSignal;
  readonly abortUnless: AbortUnless;
}

/** Makes one kind of call. Failure is data: `execute` rejects only if the signal aborts or the broker fails. */
export interface Executor extends Throttled {
  readonly slots: number;
  mustNotRepeat?(call: CallJob): Promise<boolean>;
  execute(call: CallJob, run: Run, permit: Permit): Promise<Outcome<unknown>>;
}

/** What model and tool workers share: call only while the run waits for it, and report the result durably. */
export class Worker {
  private readonly inFlight = new TransientMap<AbortController, string>();
  private readonly mutex = new KeyedMutex();
  private readonly throttle?: Throttle;
  private readonly reporter: CallReporter;

  constructor(
    private readonly core: Pick<
      BaseCore,
      | 'store'
      | 'broker'
      | 'values'
      | 'runs'
      | 'pauses'
      | 'clock'
      | 'log'
      | 'settings'
      | 'observer'
      | 'reducer'
      | 'crashGuard'
    >,
    private readonly executor: Executor,
    { throttle, reporter = core.reducer }: { throttle?: Throttle; reporter?: CallReporter } = {},
  ) {
    this.throttle = throttle;
    this.reporter = reporter;
  }

  get feed(): Feed {
    const { executor, throttle } = this;
    const { queues, relay } = requireBroker(this.core, 'queues').broker;
    const journalSources = relay ? executor.queues.map((queue) => relay.directSource(queue)) : [];
    return {
      sources: [...executor.queues.map((queue) => queues.source(queue)), ...journalSources],
      journalSources,
      slots: executor.slots,
      schedulingOf: ({ body }) => schedulingOfCallJob(body),
      throttled: throttle && (() => throttle.counts()),
    };
  }

  /** Aborts the calls that their runs give up on, and hears what other workers say of quotas, until the signal aborts. */
  async watchAborts(signal: AbortSignal): Promise<void> {
    const stopListening = this.core.store.listen(ABORT_TOPIC, (body) => {
      const { runId, effectId } = decodeAbort(body);
      const aborted = effectKey(runId, effectId);
      for (const [controller, key] of this.inFlight.entries()) if (key === aborted) controller.abort();
      this.throttle?.removeWaiter(aborted);
    });
    const stopThrottle = this.throttle?.listen();
    const stopBreaker = this.executor.breaker?.listen();
    await once(signal, 'abort');
    stopBreaker?.();
    stopThrottle?.();
    stopListening();
  }

  /** After an outage a job can come back to the worker that still has it. The copy waits, then finds it settled. */
  async handle(job: Job, stopping: AbortSignal): Promise<void> {
    try {
      const call = await decodeCallJob(this.core.values, job.body);
      await this.mutex.run(attemptKey(call), () => this.attempt(call, job, stopping));
    } catch (error) {
      const attempt = !stopping.aborted && isLasting(error, job) && attemptNamedBy(job.body);
      if (!attempt) throw error;
      await this.reportFailedJob(attempt, error);
    }
  }

  /** Fails the attempt, so that its run shows an incident and sends a new job after a pause. */
  private async reportFailedJob(attempt: CallJob, cause: unknown): Promise<void> {
    const message = cut(`A worker cannot do the call's job: ${messageOf(cause)}`, LIMITS.errorChars);
    const outcome = { ok: false, error: { code: 'CALL_JOB_FAILED', message }, retry: 'slow' } as const;
    await this.reporter.report(attempt, outcome).catch((error: unknown) => {
      throw new StillNeeded(error);
    });
  }

  private async attempt(call: CallJob, { deliveries }: Job, stopping: AbortSignal): Promise<void> {
    const { throttle } = this;
    // The turn comes before the claim, or a job that is handed back while it waits would become a question.
    const grant = throttle?.isIdle ? undefined : await throttle?.admit(call);
    const outcome = await this.whileWanted(call, stopping, (signal, abortUnless) =>
      this.checkAndCall(call, { redelivered: deliveries > 1, grant, signal, abortUnless }),
    ).catch((error: unknown) => {
      grant?.end(undefined);
      throw error;
    });
    grant?.end(outcome);
    // Giving the job back now would mean making the call again.
    if (outcome) await retryOutages(this.core.clock, stopping, () => this.reporter.report(call, outcome));
  }

  /** Gives nothing if the call is not to be made: it has a result, was given up, or is another worker's. */
  private async checkAndCall(
    job: CallJob,
    { redelivered, grant, signal, abortUnless }: Custody,
  ): Promise<Outcome<unknown> | undefined> {
    const check = new PreCallCheck(this.core, this.reporter, job);
    const waiting = await check.waitingRun();
    const effect = waiting && findPending(waiting, job.effectId);
    if (!effect) return undefined;
    if (grant?.refusal) return grant.refusal;

    const call = { ...job, toolCall: effect.kind === 'tool' ? toolCallOf(waiting, effect) : undefined };
    const needsClaim = effect.claimedBy !== undefined || (await this.executor.mustNotRepeat?.(call));
    const run = needsClaim ? await check.claim(signal) : waiting;
    signal.throwIfAborted();
    if (!run) return undefined;

    const confirm = async (): Promise<void> => {
      await abortUnless(check.confirm(redelivered, signal));
      grant?.markSent();
    };
    const execute = (): Promise<Outcome<unknown>> => {
      signal.throwIfAborted();
      grant?.markSent();
      return this.core.observer.call(call, run, (trace) =>
        this.executor.execute(call, run, { signal, confirm, trace }),
      );
    };
    const makeCall = async (): Promise<Outcome<unknown>> => {
      const outcome = await (redelivered && !needsClaim
        ? this.core.crashGuard.restart(job, signal, execute)
        : execute());
      if (!outcome.ok) this.throttle?.coolDownIfRateLimited(call, run, outcome);
      return outcome;
    };
    const { breaker } = this.executor;
    return breaker && effect.kind === 'model' && effect.models
      ? breaker.guard(run, effect, makeCall)
      : makeCall();
  }

  /** Ends early once the run no longer waits for the call, and throws if this process is stopping. */
  private async whileWanted<T>(
    call: CallJob,
    stopping: AbortSignal,
    work: (signal: AbortSignal, abortUnless: AbortUnless) => Promise<T>,
  ): Promise<T | undefined> {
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
      return undefined;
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
