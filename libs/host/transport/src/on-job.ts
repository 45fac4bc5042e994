import { applyDecorators, UseFilters, type RpcExceptionFilter } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { throwError } from 'rxjs';

/** Nest would swap a handler's error for a generic one, and the transport must tell them apart. */
const passOn: RpcExceptionFilter = { catch: (error: unknown) => throwError(() => error) };

export interface JobContext {
  /** Which of its service's feeds the job came from. */
  readonly feed: string;
  /** Aborts when the process must stop without the job. */
  readonly stopping: AbortSignal;
}

/** Marks the method that gets a service's jobs. `@Payload()` is the job, and `@Ctx()` its `JobContext`. */
export function OnJob(service: string): MethodDecorator {
  return applyDecorators(EventPattern(service) as MethodDecorator, UseFilters(passOn));
}
