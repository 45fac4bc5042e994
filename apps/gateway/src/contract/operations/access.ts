import { z } from 'zod';
import type { Operation } from '../operation.ts';
import * as responses from '../responses/access.ts';

const text = z.string('must be a string').min(1, 'must not be empty');

/** Only these two grants, because with any other the client's secret alone could earn a token. */
export const tokenRequest = z.discriminatedUnion(
  'grant_type',
  [
    z.strictObject({
      grant_type: z.literal('authorization_code'),
      code: text,
      code_verifier: text,
      redirect_uri: text,
    }),
    z.strictObject({ grant_type: z.literal('refresh_token'), refresh_token: text }),
  ],
  'must be authorization_code or refresh_token',
);

export const ACCESS_OPERATIONS = {
  getSignIn: {
    method: 'get',
    path: '/v1/auth',
    summary: 'Learn how to sign in',
    roles: 'public',
    response: responses.signIn,
  },
  requestTokens: {
    method: 'post',
    path: '/v1/auth/token',
    summary: "Redeem a code or a refresh token at the issuer, with the console's client secret",
    roles: 'public',
    body: tokenRequest,
    response: responses.tokens,
    problems: ['NOT_OFFERED'],
  },
  getUser: {
    method: 'get',
    path: '/v1/me',
    summary: 'Read who the token belongs to',
    roles: 'any',
    response: responses.user,
  },
} as const satisfies Record<string, Operation>;
