import type { User } from '@pawl/client';
import { ROLES } from '@pawl/config';
import { z } from 'zod';
import { object, strings } from './parts.ts';

export const user = z.object({
  name: z.string(),
  roles: z.array(z.enum(ROLES)),
  groups: strings.optional().describe('Absent without `auth`, when the one user is in every group.'),
  definitions: strings.optional().describe('If set, the only definitions that the user may start.'),
  context: object
    .optional()
    .describe('If set, members of the context of every run that the user starts or sees.'),
}) satisfies z.ZodType<User>;

export const signIn = z.object({
  required: z.boolean(),
  tokens: z.boolean().describe('Whether there are static tokens.'),
  oidc: z
    .object({
      issuer: z.string(),
      authorizationEndpoint: z.string(),
      tokenEndpoint: z.string(),
      clientId: z.string(),
      scope: z.string(),
      parameters: z.record(z.string(), z.string()).describe('What else the authorization request must have.'),
      confidential: z
        .boolean()
        .describe('Whether tokens come from `POST /v1/auth/token`, which adds the secret.'),
      bearer: z.enum(['id_token', 'access_token']).describe('Which of the tokens to send to this API.'),
    })
    .optional(),
});

/** An OAuth token response, with the members that the console reads. */
export const tokens = z.object({
  access_token: z.string(),
  token_type: z.string(),
  expires_in: z.union([z.number(), z.string()]).optional(),
  id_token: z.string().optional(),
  refresh_token: z.string().optional(),
});
