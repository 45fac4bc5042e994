import { applyDecorators, UseFilters, type RpcExceptionFilter } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { throwError } from 'rxjs';

/** Nest would swap a handler's error for a generic one, and the transport must tell them apart. */
const passOn: RpcExceptionFilter = { catch: (error: unknown) => throwError(() => error) };

/** Marks the handler of a feed. `@Payload()` is the job, and `@Ctx()` the signal that aborts at shutdown. */
export function OnJob(pattern: string): MethodDecorator {
  return applyDecorators(EventPattern(pattern) as MethodDecorator, UseFilters(passOn));
}
