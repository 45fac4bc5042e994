import {
  findPending,
  isCall,
  queueOf,
  statusOf,
  traceOf,
  type CallDeferred,
  type Event,
  type Input,
  type KernelEvent,
  type Outcome,
  type Run,
} from '@pawl/kernel';
import type { CallJob } from '@pawl/protocol';
import { OK, type Execute } from '@pawl/telemetry';
import { modelCallOf } from '../calls/transcripts.ts';
import type { Core } from '../core.ts';
import { parseAttemptKey } from '../jobs/jobs.ts';
import type { Update } from '../journal/ledger.ts';

/** A timer's record does not say which trace it is in. In a burst, most go without a span. */
const MOST_LOOK_UPS = 64;

/** Turns what runs, calls and timers do into metrics, spans and log lines, so that no machine knows of those. */
export class Observer {
  private lookUps = 0;

  constructor(private readonly core: Pick<Core, 'metrics' | 'tracer' | 'log' | 'clock' | 'runs'>) {}

  /** Gives a run that is about to begin a span of its own, to be recorded with its start. */
  placed(input: Input): Input {
    if (input.type !== 'start' && input.type !== 'fork') return input;
    const trace = this.core.tracer?.place(input.start.trace?.parent);
    return trace ? { ...input, start: { ...input.start, trace } } : input;
  }

  /** Only one process appends each entry, so the fleet reports it once. */
  stepped(input: Input, { before, state: run, events, at }: Update<Run | undefined, Event>): void {
    if (!run || events.length === 0) return;
    if (!before) this.core.metrics.runsStarted.of(run.start.type).add();
    for (const event of events as KernelEvent[])
      if (event.type === 'call.deferred') this.deferred(run, event);
    if (run.end && !before?.end) this.ended(run, run.end);
    this.core.tracer?.stepped({ input, events, at, before, run });
  }

  /** An attempt that is aborted has no outcome, and is not counted. */
  async call({ effectId }: CallJob, run: Run, execute: Execute): Promise<Outcome<unknown>> {
    const { metrics, tracer, clock } = this.core;
    const call = findPending(run, effectId);
    if (!call || !isCall(call)) return execute(undefined);

    const began = clock.now();
    const outcome = await (tracer
      ? tracer.call({ run, call, request: () => modelCallOf(run, effectId).request }, execute)
      : execute(traceOf(run.start)));
    const queue = queueOf(call);
    metrics.calls.of(queue, outcome.ok ? OK : outcome.error.code).add();
    metrics.callDuration.of(queue).observe((clock.now() - began) / 1000);
    if (call.kind === 'model' && outcome.usage) {
      metrics.tokens.of(call.provider, call.model, 'input').add(outcome.usage.inputTokens);
      metrics.tokens.of(call.provider, call.model, 'output').add(outcome.usage.outputTokens);
    }
    return outcome;
  }

  /** The timer with this key has had its input queued. */
  fired(key: string, dueAt: number): void {
    const { metrics, tracer, clock, runs } = this.core;
    const at = clock.now();
    metrics.timerLateness.of().observe((at - dueAt) / 1000);

    const timer = tracer && this.lookUps < MOST_LOOK_UPS && parseAttemptKey(key);
    if (!timer) return;
    this.lookUps++;
    void runs
      .load(timer.runId)
      .then((run) => run && tracer.fired(run, { effectId: timer.effectId, dueAt, at }))
      // The reducer reports a run that cannot be loaded.
      .catch(() => undefined)
      .finally(() => this.lookUps--);
  }

  private deferred(run: Run, { data: { id, error, incident } }: CallDeferred): void {
    const call = findPending(run, id);
    if (!call || !isCall(call)) return;
    const [queue, { code }] = [queueOf(call), error];
    this.core.metrics.retries.of(queue, code).add();
    const fields = { runId: run.start.id, queue, code, attempt: call.attempt, incident };
    this.core.log.info(fields, 'A call failed, and will be made again.');
  }

  private ended(run: Run, end: NonNullable<Run['end']>): void {
    const { metrics, log } = this.core;
    const { id: runId, type } = run.start;
    const code = end.type === 'run.failed' ? end.data.error.code : undefined;
    metrics.runsEnded.of(type, statusOf(run), code ?? OK).add();
    metrics.runDuration.of(type).observe((end.at - run.createdAt) / 1000);
    if (code !== undefined) log.info({ runId, ref: run.ref, code }, 'A run failed.');
  }
}
