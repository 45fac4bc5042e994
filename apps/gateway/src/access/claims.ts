import { ROLES, type OidcSettings } from '@pawl/config';
import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { unauthenticated } from './bearer.ts';
import type { User } from './user.ts';

/** The user that a verified token describes. Throws `UNAUTHENTICATED` if it names none. */
export function userOfClaims(claims: Record<string, unknown>, settings: OidcSettings): User {
  const { userClaim, groupsClaim, rolesClaim, roleGroups, defaultRoles, contextClaims } = settings;
  const name = claim(claims, userClaim);
  if (typeof name !== 'string' || name === '') {
    throw unauthenticated(`The token has no claim ${userClaim}, which names its user.`);
  }
  if (userClaim === 'email' && claims.email_verified === false) {
    throw unauthenticated("The token's issuer has not verified its email address.");
  }
  const groups = namesIn(claim(claims, groupsClaim));
  // An issuer's own roles may be those of another application, so no claim gives roles until it is named.
  const given = [...defaultRoles, ...(rolesClaim === undefined ? [] : namesIn(claim(claims, rolesClaim)))];
  const roles = ROLES.filter(
    (role) => given.includes(role) || roleGroups[role]?.some((group) => groups.includes(group)),
  );
  const context = contextClaims && contextOfClaims(claims, contextClaims);
  return { name: name.toWellFormed(), groups, roles, context };
}

/** A token that lacks one of the claims is refused, since it would otherwise reach every tenant. */
function contextOfClaims(claims: Record<string, unknown>, names: Record<string, string>): JsonObject {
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

/** A claim by its whole name, such as `https://example.com/groups`, or by a path, such as `realm_access.roles`. */
function claim(claims: Record<string, unknown>, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name
    .split('.')
    .reduce<unknown>((value, key) => (isJsonObject(value) ? value[key] : undefined), claims);
}

/** Some issuers write a list of one as a plain string. */
function namesIn(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === 'string');
}
