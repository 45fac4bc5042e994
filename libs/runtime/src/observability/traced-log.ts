import { traceIds, traceOf, type Run } from '@pawl/kernel';
import type { Log } from '@pawl/ports';

/** Adds the ids of its trace to each line that names a run, under the names that OpenTelemetry gives them. */
export function tracedLog(log: Log, known: (runId: string) => Run | undefined): Log {
  const traced = (fields: { readonly runId?: string }): object => {
    const run = fields.runId === undefined ? undefined : known(fields.runId);
    const trace = run && traceOf(run.start);
    if (!trace) return fields;
    const { traceId, spanId } = traceIds(trace);
    return { ...fields, trace_id: traceId, span_id: spanId };
  };
  return {
    info: (fields, message) => log.info(traced(fields), message),
    warn: (fields, message) => log.warn(traced(fields), message),
    error: (fields, message) => log.error(traced(fields), message),
  };
}
