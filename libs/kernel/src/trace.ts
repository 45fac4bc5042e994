/** A place in a distributed trace, as the two headers of W3C Trace Context. */
export interface TraceContext {
  readonly traceparent: string;
  readonly tracestate?: string;
}

/** Where a run is in a trace. It is recorded with the start, so every process finds it, however much later. */
export interface Trace {
  /** The span of its caller, or of its parent run. */
  readonly parent?: TraceContext;
  /** Its own span. Absent if the reducer that began it exports no traces. */
  readonly own?: TraceContext;
}

/** The span under which the run's own work is recorded. */
export function traceOf({ trace }: { readonly trace?: Trace }): TraceContext | undefined {
  return trace?.own ?? trace?.parent;
}

export function traceUnder(parent: TraceContext | undefined): Trace | undefined {
  return parent && { parent };
}

const TRACEPARENT = /^(?!ff)([0-9a-f]{2})-((?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2})(-.*)?$/;
const TRACESTATE = /^[ -~]{1,512}$/;

/** Reads what a caller sent. Whatever is malformed is left out, as the standard asks. */
export function readTraceContext(sent: Readonly<Record<string, unknown>> = {}): TraceContext | undefined {
  const { traceparent, tracestate } = sent;
  if (typeof traceparent !== 'string') return undefined;
  const [, version, fields, more] = TRACEPARENT.exec(traceparent) ?? [];
  // Only a later version may have more fields.
  if (fields === undefined || (version === '00' && more !== undefined)) return undefined;
  return {
    traceparent: `00-${fields}`,
    ...(typeof tracestate === 'string' && TRACESTATE.test(tracestate) && { tracestate }),
  };
}

export function traceIds({ traceparent }: TraceContext): { traceId: string; spanId: string } {
  const [, traceId = '', spanId = ''] = traceparent.split('-');
  return { traceId, spanId };
}
