import type { Clock } from '@pawl/broker';
import {
  findPending,
  isCall,
  queueOf,
  statusOf,
  type Event,
  type KernelEvent,
  type Outcome,
  type Run,
} from '@pawl/kernel';
import type { CallJob } from '@pawl/protocol';
import { OK, type Metrics } from '@pawl/telemetry';
import type { Update } from './ledger.ts';

/** Turns what runs and calls do into telemetry, so that no machine or service need know of it. */
export class Observer {
  constructor(
    private readonly metrics: Metrics,
    private readonly clock: Clock,
  ) {}

  /** Only one process appends each entry, so the fleet counts it once. */
  stepped({ before, state: run, events }: Update<Run | undefined, Event>): void {
    if (!run || events.length === 0) return;
    const { metrics } = this;
    const { type } = run.start;
    if (!before) metrics.runsStarted.of(type).add();
    for (const event of events as KernelEvent[]) {
      if (event.type !== 'call.deferred') continue;
      const call = findPending(run, event.data.id);
      if (call && isCall(call)) metrics.retries.of(queueOf(call), event.data.error.code).add();
    }
    if (!run.end || before?.end) return;
    const code = run.end.type === 'run.failed' ? run.end.data.error.code : OK;
    metrics.runsEnded.of(type, statusOf(run), code).add();
    metrics.runDuration.of(type).observe((run.end.at - run.createdAt) / 1000);
  }

  /** An attempt that is aborted has no outcome, and is not counted. */
  async call(job: CallJob, run: Run, execute: () => Promise<Outcome<unknown>>): Promise<Outcome<unknown>> {
    const { metrics, clock } = this;
    const call = findPending(run, job.effectId);
    if (!call || !isCall(call)) return execute();

    const began = clock.now();
    const outcome = await execute();
    const queue = queueOf(call);
    metrics.calls.of(queue, outcome.ok ? OK : outcome.error.code).add();
    metrics.callDuration.of(queue).observe((clock.now() - began) / 1000);
    if (call.kind === 'model' && outcome.usage) {
      metrics.tokens.of(call.provider, call.model, 'input').add(outcome.usage.inputTokens);
      metrics.tokens.of(call.provider, call.model, 'output').add(outcome.usage.outputTokens);
    }
    return outcome;
  }
}
