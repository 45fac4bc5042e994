import type { OidcSettings } from '@pawl/config';

/** Where one make of issuer departs from plain OpenID Connect, or needs more than it says. */
export interface Vendor {
  /** What the console asks for, unless `scope` is set. */
  readonly scope: (settings: OidcSettings) => string;
  /** What the console adds to its authorization request. */
  readonly parameters: Readonly<Record<string, string>>;
  /** Each value that `iss` may have, given the discovery document's. */
  readonly issuerSpellings: (issuer: string) => string[];
  readonly audienceSpellings: (audience: string) => string[];
  readonly groupSpellings: (group: string) => string[];
  /** The URL whose discovery document describes a token with these claims, which are not verified yet. */
  readonly authorityOf: (issuer: string, claims: Record<string, unknown>) => string;
  /** Whether a discovery document may name another issuer than the URL that it was fetched from. */
  readonly renamesIssuer: boolean;
}

const STANDARD: Vendor = {
  scope: () => 'openid profile',
  parameters: {},
  issuerSpellings: (issuer) => [issuer],
  audienceSpellings: (audience) => [audience],
  groupSpellings: (group) => [group],
  authorityOf: (issuer) => issuer,
  renamesIssuer: false,
};

const OFFLINE_SCOPE = 'openid profile offline_access';

const VENDORS: Record<NonNullable<OidcSettings['vendor']>, Partial<Vendor>> = {
  auth0: { scope: () => OFFLINE_SCOPE },
  entra: {
    // Without a scope of the API, the access token would be one for Microsoft Graph.
    scope: ({ audience, clientId = audience }) =>
      clientId === audience ? OFFLINE_SCOPE : `${OFFLINE_SCOPE} ${entraAppId(audience) ?? audience}/.default`,
    audienceSpellings(audience) {
      const id = entraAppId(audience);
      return id === undefined ? [audience] : [id, `api://${id}`];
    },
    // An API gets v1.0 tokens by default, whichever endpoint was asked. They have their own issuer and document.
    authorityOf: (issuer, { ver }) =>
      ver === '1.0' ? issuer.replace(/\/v2\.0\/?$/, '').replace(/\/organizations$/, '/common') : issuer,
    renamesIssuer: true,
  },
  google: {
    scope: () => 'openid profile email',
    // Google gives a refresh token only after a consent screen, and does not document `prompt=login`.
    parameters: { access_type: 'offline', prompt: 'select_account consent' },
    issuerSpellings: (issuer) => [issuer, new URL(issuer).host],
  },
  // It refreshes without `offline_access`, with which a session would outlive the user's sign-out at Keycloak.
  keycloak: { groupSpellings: (path) => [path, path.replace(/^\//, '')] },
};

export function vendorOf({ vendor }: OidcSettings): Vendor {
  return { ...STANDARD, ...(vendor && VENDORS[vendor]) };
}

/** The application's id, if the audience is that or its default URI. */
function entraAppId(audience: string): string | undefined {
  return /^(?:api:\/\/)?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i.exec(audience)?.[1];
}
