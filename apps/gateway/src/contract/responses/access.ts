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
      bearer: z.enum(['id_token', 'access_token']).describe('Which of the tokens to send to this API.'),
    })
    .optional(),
});
