import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { messageOf, PawlError, traceIds } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { invalidInput } from '@pawl/protocol';
import { BaseCore } from '@pawl/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '../access/authenticator.ts';
import { isProblemCode, PROBLEM_JSON, STATUS_OF, type ProblemCode } from '../contract/problems.ts';
import { unsupportedMediaType } from './bodies.ts';
import { routeNotFound } from './request-guard.ts';
import { traceOfRequest } from './trace.ts';

interface Refusal {
  readonly code: ProblemCode;
  readonly detail: string;
}

/** Answers every error with an RFC 9457 problem. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly core: BaseCore,
    private readonly authenticator: Authenticator,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const { code, detail } = explain(error, reply.request, this.core.log);
    const status = STATUS_OF[code];
    // The headers have been sent, so breaking the connection is the only way to signal the error.
    if (reply.raw.headersSent) return void reply.raw.destroy();

    if (status === STATUS_OF.UNAVAILABLE || code === 'BACKLOG_FULL') void reply.header('retry-after', '1');
    if (code === 'UNAUTHENTICATED')
      void reply.header('www-authenticate', this.authenticator.challenge(reply.request));
    // Fastify would close the connection, and a client that is still sending would never read the answer.
    void reply.removeHeader('connection');
    void reply
      .status(status)
      .type(PROBLEM_JSON)
      .send({ type: 'about:blank', title: STATUS_CODES[status], status, code, detail });
  }
}

/** What the caller may know. Anything unexpected goes to the log instead. */
export function explain(error: unknown, request: FastifyRequest, log: Log): Refusal {
  const cause = error instanceof HttpException ? fromFramework(error, request) : error;
  if (cause instanceof PawlError && isProblemCode(cause.code)) {
    return { code: cause.code, detail: cause.message };
  }
  const stack = error instanceof Error ? error.stack : undefined;
  const trace = traceOfRequest(request);
  log.error(
    {
      method: request.method,
      url: request.url,
      ...(trace && { trace_id: traceIds(trace).traceId }),
      error: messageOf(error),
      stack,
    },
    'A request failed.',
  );
  return { code: 'INTERNAL_ERROR', detail: "The request failed unexpectedly. The gateway's log says why." };
}

function fromFramework(error: HttpException, request: FastifyRequest): Error {
  const status = error.getStatus();
  if (status === STATUS_OF.ROUTE_NOT_FOUND) return routeNotFound(request);
  if (status === STATUS_OF.UNSUPPORTED_MEDIA_TYPE) return unsupportedMediaType();
  return status < STATUS_OF.INTERNAL_ERROR ? invalidInput(`${error.message}.`) : error;
}
