import type { Role } from '@pawl/config';
import type { z } from 'zod';
import type { ProblemCode } from './problems.ts';

/** One route. Its controller method, its checks and its part of the OpenAPI document all come from this. */
export interface Operation {
  readonly method: 'get' | 'post' | 'delete';
  readonly path: string;
  readonly summary: string;
  /** Who may call it, besides an admin: users with one of these roles, `any` user, or the `public`. */
  readonly roles: readonly Role[] | 'any' | 'public';
  /** Without one, every parameter is refused. */
  readonly query?: z.ZodObject;
  readonly headers?: z.ZodObject;
  /** Without one, every field is refused. No body at all is read as `{}`. */
  readonly body?: z.ZodType;
  /** Absent for a route that only streams. */
  readonly response?: z.ZodType;
  /** Those that are particular to this route. */
  readonly problems?: readonly ProblemCode[];
  /** What a 202 means, if the route may answer with one. */
  readonly accepted?: string;
  /** What the route streams to a client that accepts server-sent events. */
  readonly stream?: string;
  /** Whether that stream comes to an end, after which the answer is 204. */
  readonly ends?: boolean;
}
