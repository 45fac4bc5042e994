import { readTraceContext, type TraceContext } from '@pawl/kernel';
import type { Tracer } from '@pawl/telemetry';
import type { FastifyReply, FastifyRequest } from 'fastify';

const places = new WeakMap<FastifyRequest, TraceContext | undefined>();

/** Gives a request a span. A read gets one only within its caller's trace, or the console would flood the collector. */
export function beginSpan(tracer: Tracer, reply: FastifyReply): void {
  const { request } = reply;
  const parent = readTraceContext(request.headers);
  if (!parent && ['GET', 'HEAD'].includes(request.method)) return;
  const span = tracer.serve({ method: request.method, route: request.routeOptions.url ?? '', parent });
  places.set(request, span.trace);
  reply.raw.once('close', () => span.end(reply.statusCode));
}

/** What a run that this request starts is a part of: the request's span, or else its caller's. */
export function traceOfRequest(request: FastifyRequest): TraceContext | undefined {
  return places.get(request) ?? readTraceContext(request.headers);
}
