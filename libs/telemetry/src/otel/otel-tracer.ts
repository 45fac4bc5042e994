import { context, ROOT_CONTEXT, SpanKind, trace, type Attributes, type Span } from '@opentelemetry/api';
import { responseAttributes } from '@pawl/agent';
import {
  DEADLINE,
  traceOf,
  type Failure,
  type Input,
  type ModelResponse,
  type Outcome,
  type Pending,
  type Run,
  type Trace,
  type TraceContext,
} from '@pawl/kernel';
import type { ExportSettings } from '../settings.ts';
import type { Attempt, Execute, HttpRequest, Step, Tracer } from '../tracer.ts';
import { contentOf } from './content.ts';
import { describeCall, describeRun, errorType, serverAttributes } from './describe.ts';
import type { ModelMetrics } from './model-metrics.ts';
import { markFailed, placeOf, type Spans } from './spans.ts';

/**
 * No process holds a span open while a run waits. A run's span has its ids from the start, and is made by
 * whichever process records its end. So is the span of each wait.
 */
export class OtelTracer implements Tracer {
  constructor(
    private readonly settings: ExportSettings,
    private readonly spans: Spans,
    private readonly models: ModelMetrics,
    readonly close: () => Promise<void>,
  ) {}

  place(parent: TraceContext | undefined): Trace | undefined {
    // It is never ended, and so never exported: it only draws the ids and asks the sampler.
    return this.settings.traces ? { parent, own: placeOf(this.spans.start('run', parent)) } : undefined;
  }

  stepped({ input, events, at, before, run }: Step): void {
    const pending = new Set(run.pending.map(({ id }) => id));
    for (const effect of before?.pending ?? []) {
      if (!isWait(effect) || pending.has(effect.id)) continue;
      this.past(run, `wait ${effect.kind}`, effect.requestedAt, at, { 'pawl.effect.id': effect.id });
    }
    const types = [...new Set(events.map(({ type }) => type))];
    this.past(run, `step ${input.type}`, at, Date.now(), {
      'pawl.events': types,
      'pawl.other_run.id': otherRunOf(input),
    });
    if (run.end && !before?.end) this.ended(run);
  }

  async call(attempt: Attempt, execute: Execute): Promise<Outcome<unknown>> {
    const { run, call } = attempt;
    const parent = traceOf(run.start);
    const server = call.kind === 'model' ? serverAttributes(attempt.request().target) : {};
    const began = performance.now();
    const outcome = await (parent ? this.inSpan(attempt, parent, server, execute) : execute(undefined));
    if (call.kind === 'model') this.models.record(call, server, outcome, (performance.now() - began) / 1000);
    return outcome;
  }

  fired(run: Run, { effectId, dueAt, at }: Parameters<Tracer['fired']>[1]): void {
    this.past(run, 'fire timer', dueAt, at, { 'pawl.effect.id': effectId });
  }

  serve({ method, route, parent }: HttpRequest): ReturnType<Tracer['serve']> {
    const span = this.spans.start(`${method} ${route}`, parent, {
      kind: SpanKind.SERVER,
      attributes: { 'http.request.method': method, 'http.route': route },
    });
    return {
      trace: placeOf(span),
      end(status) {
        if (status >= 500) markFailed(span, String(status));
        span.setAttribute('http.response.status_code', status).end();
      },
    };
  }

  private async inSpan(
    attempt: Attempt,
    parent: TraceContext,
    server: Attributes,
    execute: Execute,
  ): Promise<Outcome<unknown>> {
    const { name, kind, attributes } = describeCall(attempt);
    const span = this.spans.start(name, parent, { kind, attributes: { ...attributes, ...server } });
    try {
      // A connector that makes spans of its own finds this one active.
      const outcome = await context.with(trace.setSpan(ROOT_CONTEXT, span), execute, null, placeOf(span));
      if (span.isRecording()) this.report(span, attempt, outcome);
      return outcome;
    } catch (error) {
      span.setAttribute('pawl.interrupted', true);
      throw error;
    } finally {
      span.end();
    }
  }

  private report(span: Span, attempt: Attempt, outcome: Outcome<unknown>): void {
    if (this.settings.content) span.setAttributes(contentOf(attempt, outcome));
    if (!outcome.ok) {
      this.fail(span, outcome.error);
      span.setAttributes({
        'gen_ai.usage.input_tokens': outcome.usage?.inputTokens,
        'gen_ai.usage.output_tokens': outcome.usage?.outputTokens,
      });
    } else if (attempt.call.kind === 'model') {
      span.setAttributes(responseAttributes(outcome.value as ModelResponse));
    }
  }

  private ended(run: Run): void {
    const { own, parent } = run.start.trace ?? {};
    if (!own) return;
    const { name, attributes } = describeRun(run);
    const span = this.spans.startAs(own, name, parent, { attributes, startTime: new Date(run.createdAt) });
    if (run.end?.type === 'run.failed') this.fail(span, run.end.data.error);
    span.end(new Date());
  }

  /** A run that is in no trace gets no spans, since each would be a trace by itself. */
  private past(run: Run, name: string, from: number, to: number, attributes: Attributes): void {
    const parent = traceOf(run.start);
    if (!parent) return;
    const options = { startTime: new Date(from), attributes: { ...attributes, 'pawl.run.id': run.start.id } };
    // Two machines' clocks may disagree.
    this.spans.start(name, parent, options).end(new Date(Math.max(from, to)));
  }

  /** An error's message may quote a prompt or a result. */
  private fail(span: Span, error: Failure): void {
    markFailed(span, errorType(error), this.settings.content ? error.message : undefined);
  }
}

/** The run of the same conversation that a step is about. Its spans are in a trace of its own. */
function otherRunOf(input: Input): string | undefined {
  return input.type === 'message' || input.type === 'interrupt' || input.type === 'merge'
    ? input.runId
    : undefined;
}

function isWait({ kind, id }: Pending): boolean {
  return kind === 'task' || kind === 'watch' || (kind === 'timer' && id !== DEADLINE);
}
