import { isIP } from 'node:net';
import { MODEL_REF } from '@pawl/calls';
import { isJsonObject } from '@pawl/kernel';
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

const hasMembers = (members: object): boolean => Object.keys(members).length > 0;
const NO_MEMBERS = 'would confine nobody. Give it a member, or remove it.';

/** A key without a value usually counts as absent. For a limit that would lift it, so there it counts as empty. */
function blankAsEmpty(empties: Record<string, object>): (entry: unknown) => unknown {
  return (entry) => {
    if (!isJsonObject(entry)) return entry;
    return {
      ...entry,
      ...Object.fromEntries(Object.entries(empties).filter(([key]) => entry[key] === null)),
    };
  };
}

const token = mapping({
  secretRef: text,
  user: text,
  groups: names.default([]),
  roles,
  definitions: z.array(text.regex(MODEL_REF, "must be a definition's name, without a version.")).optional(),
  context: z
    .record(
      text,
      z.json().refine((value) => value !== null && value !== '', 'must have a value.'),
    )
    .refine(hasMembers, NO_MEMBERS)
    .optional(),
});

const VENDORS = ['auth0', 'entra', 'google', 'keycloak'] as const;
type Vendor = (typeof VENDORS)[number];

/** Matches the host and the path of an issuer. */
const ADDRESSES: Record<Vendor, RegExp> = {
  auth0: /^[^/]+\.auth0\.com\//,
  entra: /^login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn)\//,
  google: /^accounts\.google\.com\//,
  keycloak: /\/realms\/[^/]+\/?$/,
};

function vendorAt(issuer: string): Vendor | undefined {
  const { host, pathname } = new URL(issuer);
  return VENDORS.find((vendor) => ADDRESSES[vendor].test(host + pathname));
}

const claimValue = z.union([text, z.number(), z.boolean()]);
const claimRule = z
  .record(text, z.union([claimValue, z.array(claimValue).min(1)], 'must be a value, or a list of values.'))
  .refine(hasMembers, 'would let everyone in. Give it a claim, or remove it.');

const oidcKeys = mapping({
  issuer: text.refine(isTrustworthy, 'must be an https URL, or an http URL on loopback.'),
  audience: text,
  vendor: z.enum(VENDORS).optional(),
  clientId: text.optional(),
  secretRef: text.optional(),
  scope: text.optional(),
  allow: z.array(claimRule).min(1, 'would let nobody in. Give it a rule, or remove it.').optional(),
  userClaim: text.default('sub'),
  groupsClaim: text.default('groups'),
  groups: z.record(text, names).optional(),
  rolesClaim: text.optional(),
  roleGroups: mapping({
    caller: names.optional(),
    approver: names.optional(),
    viewer: names.optional(),
    admin: names.optional(),
  }).prefault({}),
  defaultRoles: roles,
  contextClaims: z.record(text, text).refine(hasMembers, NO_MEMBERS).optional(),
});

const oidc = oidcKeys
  .transform((keys): typeof keys => ({ ...keys, vendor: keys.vendor ?? vendorAt(keys.issuer) }))
  .refine(({ vendor, allow }) => vendor !== 'google' || allow, {
    error: 'would let every Google account sign in. Say who may, as in allow: [{ hd: example.com }].',
  })
  .refine(
    ({ vendor, issuer, allow }) =>
      vendor !== 'entra' ||
      !/\/(common|consumers|organizations)(\/|$)/i.test(issuer) ||
      allow?.every((rule) => 'tid' in rule),
    {
      error:
        'would let every Entra tenant sign in. Put your tenant in the issuer, or give each rule of allow a tid.',
    },
  );

export const authSchema = mapping({
  tokens: z.array(z.preprocess(blankAsEmpty({ definitions: [], context: {} }), token)).default([]),
  oidc: z.preprocess(blankAsEmpty({ contextClaims: {}, allow: [] }), oidc).optional(),
}).refine(
  (auth) => auth.tokens.length > 0 || auth.oidc !== undefined,
  'would let nobody in. Give it tokens or oidc, or remove it.',
);

export type AuthSettings = z.output<typeof authSchema>;
export type TokenSettings = z.output<typeof token>;
export type OidcSettings = z.output<typeof oidc>;
