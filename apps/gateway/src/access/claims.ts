import { ROLES, type OidcSettings } from '@pawl/config';
import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { unauthenticated } from './bearer.ts';
import type { User } from './user.ts';
import type { Vendor } from './vendors.ts';

type Claims = Record<string, unknown>;

/** The user that a verified token describes. Throws `UNAUTHENTICATED` if it names none, or one who is not allowed. */
export function userOfClaims(claims: Claims, settings: OidcSettings, vendor: Vendor): User {
  const { userClaim, rolesClaim, roleGroups, defaultRoles, contextClaims, allow } = settings;
  const name = claim(claims, userClaim);
  if (typeof name !== 'string' || name === '') {
    throw unauthenticated(`The token has no claim ${userClaim}, which names its user.`);
  }
  if (allow && !allow.some((rule) => matches(claims, rule))) {
    throw unauthenticated('This account may not use Pawl: its token matches no rule of auth.oidc.allow.');
  }
  const groups = groupsOf(claims, settings, vendor);
  // An issuer's own roles may be those of another application, so no claim gives roles until it is named.
  const given = [...defaultRoles, ...(rolesClaim === undefined ? [] : namesIn(claim(claims, rolesClaim)))];
  const roles = ROLES.filter(
    (role) => given.includes(role) || roleGroups[role]?.some((group) => groups.includes(group)),
  );
  const context = contextClaims && contextOfClaims(claims, contextClaims);
  return { name: name.toWellFormed(), groups, roles, context };
}

/** A token that lacks one of the claims is refused, since it would otherwise reach every tenant. */
function contextOfClaims(claims: Claims, names: Record<string, string>): JsonObject {
  return Object.fromEntries(
    Object.entries(names).map(([member, name]): [string, string | number | boolean] => {
      const value = claim(claims, name);
      if (typeof value === 'string' && value !== '' && value.isWellFormed()) return [member, value];
      // JSON rounds a larger number, which could make two tenants one.
      if (typeof value === 'boolean' || (typeof value === 'number' && Number.isSafeInteger(value)))
        return [member, value];
      throw unauthenticated(
        `The token needs the claim ${name}, with one value, which is its user's ${member}.`,
      );
    }),
  );
}

function matches(claims: Claims, rule: Record<string, unknown>): boolean {
  return Object.entries(rule).every(([name, allowed]) =>
    [claim(claims, name)].flat().some((value) => [allowed].flat().includes(value)),
  );
}

function groupsOf(claims: Claims, { groupsClaim, groups = {} }: OidcSettings, vendor: Vendor): string[] {
  const own = new Set(namesIn(claim(claims, groupsClaim)).flatMap(vendor.groupSpellings));
  const mapped = Object.entries(groups).filter(([, values]) => values.some((value) => own.has(value)));
  return [...new Set([...own, ...mapped.map(([group]) => group)])];
}

/** Throws `UNAUTHENTICATED` if the issuer has a value that it left out of the token, or does not vouch for. */
function claim(claims: Claims, name: string): unknown {
  const value = valueAt(claims, name);
  if (name === 'email' && String(claims.email_verified) === 'false') {
    throw unauthenticated("The token's issuer has not verified its email address.");
  }
  const isLeftOut =
    valueAt(claims._claim_names, name) !== undefined || (name === 'groups' && claims.hasgroups !== undefined);
  if (value === undefined && isLeftOut) {
    throw unauthenticated(
      `The issuer left the claim ${name} out of the token, as Entra does for a user in more than 200 groups. ` +
        'Have it send only the groups that are assigned to the application, or use app roles with groupsClaim: roles.',
    );
  }
  return value;
}

/** Follows a path, whose steps may have dots of their own, as in `resource_access.pawl.example.roles`. */
function valueAt(value: unknown, path: string): unknown {
  if (!isJsonObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  return Object.keys(value)
    .filter((key) => path.startsWith(`${key}.`))
    .map((key) => valueAt(value[key], path.slice(key.length + 1)))
    .find((found) => found !== undefined);
}

/** Some issuers write a list of one as a plain string. */
function namesIn(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === 'string');
}
