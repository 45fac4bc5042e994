import {
  applyDecorators,
  createParamDecorator,
  Delete,
  Get,
  HttpCode,
  Post,
  UseGuards,
  type ExecutionContext,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { parseRequest } from '@pawl/protocol';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { User } from '../access/user.ts';
import { gatherContext } from '../contract/context-filter.ts';
import type { Operation } from '../contract/operation.ts';
import { OPERATIONS, type OperationId } from '../contract/operations/index.ts';
import { nothing } from '../contract/requests.ts';
import type { BodyOptions } from './bodies.ts';
import { userOf } from './request-guard.ts';

type Part<Id extends OperationId, Name extends string> =
  (typeof OPERATIONS)[Id] extends Record<Name, infer Schema> ? z.output<Schema> : unknown;

type ParamOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamOf<Rest> : never;

/** A request that has passed its operation's checks. */
export interface CheckedRequest<Id extends OperationId> {
  readonly user: (typeof OPERATIONS)[Id]['roles'] extends 'public' ? undefined : User;
  readonly params: Record<ParamOf<(typeof OPERATIONS)[Id]['path']>, string>;
  readonly query: Part<Id, 'query'>;
  readonly headers: Part<Id, 'headers'>;
  readonly body: Part<Id, 'body'>;
}

const METHODS = { get: Get, post: Post, delete: Delete };

const checked = new WeakMap<FastifyRequest, object>();

/** Serves an operation with a controller's method. A request that does not fit it is `INVALID_INPUT`. */
export function Route(id: OperationId, bodyOptions: BodyOptions = {}): MethodDecorator {
  const operation: Operation = OPERATIONS[id];
  return applyDecorators(
    METHODS[operation.method](operation.path.replace(/\{(\w+)\}/g, ':$1')),
    RouteConfig({ id, roles: operation.roles, ...bodyOptions }),
    HttpCode(200),
    UseGuards({
      canActivate(context) {
        const request = requestOf(context);
        checked.set(request, check(request, operation));
        return true;
      },
    }),
  );
}

/** Gives a `@Route` method its `CheckedRequest`. */
export const Checked = createParamDecorator((_data: unknown, context) => checked.get(requestOf(context)));

function check(request: FastifyRequest, operation: Operation): object {
  const { params, body = {} } = request;
  const query = parseRequest(operation.query ?? nothing, gatherContext(request.query));
  const headers = operation.headers && parseRequest(operation.headers, request.headers);
  parseRequest(operation.body ?? nothing, body);
  // The body as it came, because zod's copy would lose a key named `__proto__`.
  return { user: userOf(request), params, query, headers, body };
}

function requestOf(context: ExecutionContext): FastifyRequest {
  return context.switchToHttp().getRequest();
}
