import type { OidcSettings } from '@pawl/config';
import { PawlError } from '@pawl/kernel';
import type { Secrets } from '@pawl/secrets';
import { decodeJwt, errors, jwtVerify, type JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import type { SignIn, TokenRequest, Tokens } from './authenticator.ts';
import { unauthenticated } from './bearer.ts';
import { userOfClaims } from './claims.ts';
import { discover, issuerUnavailable, type Discovered } from './discovery.ts';
import { requestTokens } from './token-request.ts';
import type { User } from './user.ts';
import { vendorOf, type Vendor } from './vendors.ts';

const CLOCK_TOLERANCE_SECONDS = 5;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;
/** Errors that are the issuer's doing, not the token's. */
const OUTAGES = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];
/** Stands for a token's `tid` in the issuer that Entra names for all tenants. */
const ANY_TENANT = '{tenantid}';

/** An OpenID Connect provider. It is first asked when it is needed, so the gateway starts without it. */
export class Issuer {
  private readonly vendor: Vendor;
  /** By authority. Only Entra has a second. */
  private readonly documents = new LRUCache<string, Discovered>({
    max: 2,
    fetchMethod: (authority) => discover(authority, this.vendor),
  });

  constructor(
    private readonly settings: OidcSettings,
    private readonly secrets: Secrets,
  ) {
    this.vendor = vendorOf(settings);
  }

  /**
   * Gives nothing for a token that is no JWT. `resource` is an audience that this request may have in place of
   * the configured one. Throws `UNAUTHENTICATED`, or `UNAVAILABLE`.
   */
  async verify(token: string, resource?: string): Promise<User | undefined> {
    if (!JWT.test(token)) return undefined;
    const audiences = this.vendor.audienceSpellings(this.settings.audience).concat(resource ?? []);
    const claims = await this.verifiedClaims(token, audiences).catch((error: unknown) => {
      throw this.explain(error);
    });
    return userOfClaims(claims, this.settings, this.vendor);
  }

  /** What the console needs for the code flow. */
  async client(): Promise<SignIn['oidc']> {
    const { audience, clientId = audience, secretRef } = this.settings;
    const { issuer, authorization_endpoint, token_endpoint } = await this.metadata();
    if (authorization_endpoint === undefined || token_endpoint === undefined) return undefined;
    const sendsIdToken = clientId === audience;
    return {
      issuer,
      authorizationEndpoint: authorization_endpoint,
      tokenEndpoint: token_endpoint,
      clientId,
      scope: this.scope,
      // Auth0's access token is opaque without `audience`. An issuer that does not know the parameter ignores it.
      parameters: { ...(!sendsIdToken && { audience }), ...this.vendor.parameters },
      confidential: secretRef !== undefined,
      bearer: sendsIdToken ? 'id_token' : 'access_token',
    };
  }

  /** Where another OAuth client gets a token for this gateway, and what it asks for. */
  async authorizationServer(): Promise<{ issuer: string; scopes: string[] }> {
    const { issuer } = await this.metadata();
    return {
      issuer: issuer.includes(ANY_TENANT) ? this.settings.issuer : issuer,
      // Whether it wants a refresh token is that client's own choice.
      scopes: this.scope.split(' ').filter((scope) => !['', 'offline_access'].includes(scope)),
    };
  }

  /** Gives nothing if the console's client has no secret. Throws `UNAUTHENTICATED`, or `UNAVAILABLE`. */
  async requestTokens(request: TokenRequest): Promise<Tokens | undefined> {
    const { issuer, audience, clientId = audience, secretRef } = this.settings;
    if (secretRef === undefined) return undefined;
    const secret = await this.secrets.read(secretRef).catch((error: unknown) => {
      throw issuerUnavailable(issuer, error);
    });
    return requestTokens(await this.metadata(), { issuer, clientId, secret }, request);
  }

  private get scope(): string {
    return this.settings.scope ?? this.vendor.scope(this.settings);
  }

  private async metadata(): Promise<Discovered['metadata']> {
    return (await this.documents.forceFetch(this.settings.issuer)).metadata;
  }

  private async verifiedClaims(token: string, audience: string[]): Promise<JWTPayload> {
    const unverified = decodeJwt(token);
    const authority = this.vendor.authorityOf(this.settings.issuer, unverified);
    const { metadata, keys } = await this.documents.forceFetch(authority);
    const inTenant = (issuer: string): string => issuer.split(ANY_TENANT).join(String(unverified.tid));
    const { payload, protectedHeader } = await jwtVerify(token, keys, {
      issuer: this.vendor.issuerSpellings(inTenant(metadata.issuer)),
      audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    if (!metadata.issuer.includes(ANY_TENANT)) return payload;

    // Among the keys of all tenants, some may sign for only one.
    const key = keys.jwks()?.keys.find(({ kid }) => kid === protectedHeader.kid);
    const { issuer: owner } = { ...key } as { issuer?: string };
    if (owner === undefined || inTenant(owner) === payload.iss) return payload;
    throw unauthenticated("The token is not valid: it was signed with another tenant's key.");
  }

  private explain(error: unknown): Error {
    if (error instanceof PawlError) return error;
    if (!(error instanceof errors.JOSEError) || OUTAGES.includes(error.code)) {
      return issuerUnavailable(this.settings.issuer, error);
    }
    if (error instanceof errors.JWTExpired) return unauthenticated('The token has expired.');
    if (error instanceof errors.JWTClaimValidationFailed && error.claim === 'aud') {
      const found = JSON.stringify(error.payload.aud ?? null);
      return unauthenticated(
        `The token is not for Pawl: its "aud" is ${found}, and the issuer must put ${this.settings.audience} there.`,
      );
    }
    return unauthenticated(`The token is not valid: ${error.message}.`);
  }
}
