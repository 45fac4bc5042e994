import type { OidcSettings } from '@pawl/config';
import { messageOf } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import * as oauth from 'oauth4webapi';
import type { SignIn } from './authenticator.ts';
import { unauthenticated } from './bearer.ts';
import { userOfClaims } from './claims.ts';
import type { User } from './user.ts';

interface Discovered {
  readonly metadata: oauth.AuthorizationServer;
  readonly keys: JWTVerifyGetKey;
}

const TIMEOUT_MS = 5000;
const CLOCK_TOLERANCE_SECONDS = 5;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;
/** Errors that are the issuer's doing, not the token's. */
const OUTAGES = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

/** An OpenID Connect provider. It is first asked when it is needed, so the gateway starts without it. */
export class Issuer {
  private readonly cache = new LRUCache<'issuer', Discovered>({ max: 1, fetchMethod: () => this.discover() });

  constructor(private readonly settings: OidcSettings) {}

  /** Gives nothing for a token that is no JWT. Throws `UNAUTHENTICATED`, or `UNAVAILABLE`. */
  async verify(token: string): Promise<User | undefined> {
    if (!JWT.test(token)) return undefined;
    const { metadata, keys } = await this.cache.forceFetch('issuer');
    const { payload } = await jwtVerify(token, keys, {
      issuer: metadata.issuer,
      audience: this.settings.audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      if (!(error instanceof errors.JOSEError) || OUTAGES.includes(error.code)) throw this.unavailable(error);
      throw unauthenticated(
        error instanceof errors.JWTExpired
          ? 'The token has expired.'
          : `The token is not valid: ${error.message}.`,
      );
    });
    return userOfClaims(payload, this.settings);
  }

  /** What the console needs for the code flow. */
  async client(): Promise<SignIn['oidc']> {
    const { audience, clientId = audience, scope } = this.settings;
    const { issuer, authorization_endpoint, token_endpoint } = (await this.cache.forceFetch('issuer'))
      .metadata;
    if (authorization_endpoint === undefined || token_endpoint === undefined) return undefined;
    return {
      issuer,
      authorizationEndpoint: authorization_endpoint,
      tokenEndpoint: token_endpoint,
      clientId,
      scope,
      bearer: clientId === audience ? 'id_token' : 'access_token',
    };
  }

  private async discover(): Promise<Discovered> {
    const url = new URL(this.settings.issuer);
    try {
      const response = await oauth.discoveryRequest(url, {
        signal: AbortSignal.timeout(TIMEOUT_MS),
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- The configuration allows http on loopback only.
        [oauth.allowInsecureRequests]: url.protocol === 'http:',
      });
      const metadata = await oauth.processDiscoveryResponse(url, response);
      if (metadata.jwks_uri === undefined) throw new Error('it publishes no jwks_uri');
      return {
        metadata,
        keys: createRemoteJWKSet(new URL(metadata.jwks_uri), { timeoutDuration: TIMEOUT_MS }),
      };
    } catch (error) {
      throw this.unavailable(error);
    }
  }

  private unavailable(error: unknown): Unavailable {
    const { cause } = error as Error;
    const why = messageOf(cause instanceof Error ? cause : error);
    return new Unavailable(`The OIDC issuer ${this.settings.issuer} cannot be used: ${why}.`, {
      cause: error,
    });
  }
}
