import type { Operation } from '../operation.ts';
import * as responses from '../responses/access.ts';

export const ACCESS_OPERATIONS = {
  getSignIn: {
    method: 'get',
    path: '/v1/auth',
    summary: 'Learn how to sign in',
    roles: 'public',
    response: responses.signIn,
  },
  getUser: {
    method: 'get',
    path: '/v1/me',
    summary: 'Read who the token belongs to',
    roles: 'any',
    response: responses.user,
  },
} as const satisfies Record<string, Operation>;
