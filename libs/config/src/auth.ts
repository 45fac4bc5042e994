import { isIP } from 'node:net';
import { mapping } from '@pawl/schema';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

export const ROLES = ['caller', 'approver', 'viewer', 'admin'] as const;
export type Role = (typeof ROLES)[number];

const text = z.string().min(1);
const names = z.array(text);
const roles = z.array(z.enum(ROLES)).default(['approver']);

export function isLoopback(host: string): boolean {
  const name = host.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return name === 'localhost' || (isIP(name) !== 0 && ipaddr.process(name).range() === 'loopback');
}

/** Whoever can alter an issuer's keys on their way can be anyone. */
function isTrustworthy(issuer: string): boolean {
  if (!URL.canParse(issuer)) return false;
  const { protocol, hostname } = new URL(issuer);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

const token = mapping({ secretRef: text, user: text, groups: names.default([]), roles });

const oidc = mapping({
  issuer: text.refine(isTrustworthy, 'must be an https URL, or an http URL on loopback.'),
  audience: text,
  clientId: text.optional(),
  scope: text.default('openid profile'),
  userClaim: text.default('sub'),
  groupsClaim: text.default('groups'),
  rolesClaim: text.optional(),
  roleGroups: mapping({
    caller: names.optional(),
    approver: names.optional(),
    viewer: names.optional(),
    admin: names.optional(),
  }).prefault({}),
  defaultRoles: roles,
});

export const authSchema = mapping({ tokens: z.array(token).default([]), oidc: oidc.optional() }).refine(
  (auth) => auth.tokens.length > 0 || auth.oidc !== undefined,
  'would let nobody in. Give it tokens or oidc, or remove it.',
);

export type AuthSettings = z.output<typeof authSchema>;
export type TokenSettings = z.output<typeof token>;
export type OidcSettings = z.output<typeof oidc>;
