import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Span,
  type SpanOptions,
  type Tracer,
} from '@opentelemetry/api';
import { core, tracing } from '@opentelemetry/sdk-node';
import { readTraceContext, traceIds, type TraceContext } from '@pawl/kernel';

const W3C = new core.W3CTraceContextPropagator();

/** Random, except for a span whose ids were chosen earlier. The SDK takes ids in no other way. */
export class Ids implements tracing.IdGenerator {
  chosen?: ReturnType<typeof traceIds>;
  private readonly random = new tracing.RandomIdGenerator();

  generateTraceId(): string {
    return this.chosen?.traceId ?? this.random.generateTraceId();
  }

  generateSpanId(): string {
    return this.chosen?.spanId ?? this.random.generateSpanId();
  }
}

/** Starts spans under a place that was recorded, and never under whatever happens to be active. */
export class Spans {
  constructor(
    private readonly tracer: Tracer,
    private readonly ids: Ids,
  ) {}

  start(name: string, parent: TraceContext | undefined, options?: SpanOptions): Span {
    return this.tracer.startSpan(
      name,
      options,
      W3C.extract(ROOT_CONTEXT, parent ?? {}, defaultTextMapGetter),
    );
  }

  /** Makes the span that others have been naming as their parent, perhaps in other processes and for days. */
  startAs(own: TraceContext, ...rest: Parameters<Spans['start']>): Span {
    this.ids.chosen = traceIds(own);
    try {
      return this.start(...rest);
    } finally {
      this.ids.chosen = undefined;
    }
  }
}

export function placeOf(span: Span): TraceContext | undefined {
  const headers = {};
  W3C.inject(trace.setSpan(ROOT_CONTEXT, span), headers, defaultTextMapSetter);
  return readTraceContext(headers);
}

export function markFailed(span: Span, code: string, message?: string): void {
  span.setAttribute('error.type', code).setStatus({ code: SpanStatusCode.ERROR, message });
}
