import { messageOf, PawlError } from '@pawl/kernel';
import { decodeJwt, type JWTPayload } from 'jose';
import * as oauth from 'oauth4webapi';
import { fetchGateway, postingJson } from '../api/fetch-gateway.ts';

/** The provider and the console's client there, as `GET /v1/auth` describes them. */
export interface Oidc {
  readonly issuer: string;
  readonly authorizationEndpoint: string;
  readonly tokenEndpoint: string;
  readonly clientId: string;
  readonly scope: string;
  readonly parameters: Readonly<Record<string, string>>;
  readonly confidential: boolean;
  readonly bearer: 'id_token' | 'access_token';
}

export interface Grant {
  /** What the gateway is sent. */
  readonly token: string;
  readonly lifetimeSeconds: number;
  readonly refreshToken?: string;
}

type TokenRequest = { readonly grant_type: string } & Readonly<Record<string, string>>;

const TIMEOUT_MS = 30_000;
/** The gateway checks the signature. Unless told of others, the library would expect RS256. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');

export async function redeemCode(
  oidc: Oidc,
  parameters: { code: string; code_verifier: string; redirect_uri: string },
  expectedNonce: string,
): Promise<Grant> {
  const response = await requestTokens(oidc, { grant_type: 'authorization_code', ...parameters });
  const server = await senderOf(response, oidc);
  return grantOf(
    oidc,
    await oauth.processAuthorizationCodeResponse(server, clientOf(oidc), response, { expectedNonce }),
  );
}

/** Throws `UNAVAILABLE` if a later attempt may succeed. */
export async function redeemRefreshToken(oidc: Oidc, refreshToken: string): Promise<Grant> {
  const response = await requestTokens(oidc, { grant_type: 'refresh_token', refresh_token: refreshToken });
  const server = await senderOf(response, oidc);
  return grantOf(oidc, await oauth.processRefreshTokenResponse(server, clientOf(oidc), response));
}

/** The provider's own words, if it gave any. */
export function reasonOf(error: unknown): string {
  return (error as { error_description?: string }).error_description ?? messageOf(error);
}

/** Only the gateway has a client's secret. A public client asks for itself, because Entra answers it only in a browser. */
async function requestTokens(oidc: Oidc, request: TokenRequest): Promise<Response> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  if (oidc.confidential) return fetchGateway('/v1/auth/token', { ...postingJson(request), signal });

  const { grant_type: grantType, ...parameters } = request;
  const server = { issuer: oidc.issuer, token_endpoint: oidc.tokenEndpoint };
  const response = await oauth
    .genericTokenEndpointRequest(server, clientOf(oidc), oauth.None(), grantType, parameters, {
      signal,
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- The configuration allows http on loopback only.
      [oauth.allowInsecureRequests]:
        oidc.tokenEndpoint.startsWith('http:') && oidc.issuer.startsWith('http:'),
    })
    .catch(() => undefined);
  if (response && response.status < 500 && response.status !== 429) return response;
  throw new PawlError(
    'UNAVAILABLE',
    'The sign-in provider does not answer, or does not let this page call it.',
  );
}

/** The gateway checks a token's times, so a device with a wrong clock can sign in too. */
function clientOf({ clientId }: Oidc): oauth.Client {
  return { client_id: clientId, [oauth.clockTolerance]: Number.MAX_SAFE_INTEGER };
}

/** The gateway also checks a token's issuer, which Google spells in two ways, and Entra in one for each tenant. */
async function senderOf(response: Response, oidc: Oidc): Promise<oauth.AuthorizationServer> {
  const body = (await response
    .clone()
    .json()
    .catch(() => undefined)) as { id_token?: string } | undefined;
  return {
    issuer: claimsOf(body?.id_token)?.iss ?? oidc.issuer,
    id_token_signing_alg_values_supported: ALGORITHMS,
  };
}

function grantOf({ bearer }: Oidc, tokens: oauth.TokenEndpointResponse): Grant {
  const token = tokens[bearer];
  if (token === undefined) throw new Error(`the provider sent no ${bearer}.`);
  const claims = claimsOf(token);
  if (!claims) throw new Error(`the provider's ${bearer} is not a JWT. Check the audience in auth.oidc.`);
  const { iat = Date.now() / 1000, exp = Infinity } = claims;
  return {
    token,
    // `expires_in` is the access token's, and an ID token may expire sooner.
    lifetimeSeconds: Math.min(exp - iat, tokens.expires_in ?? Infinity),
    refreshToken: tokens.refresh_token,
  };
}

function claimsOf(token = ''): JWTPayload | undefined {
  try {
    return decodeJwt(token);
  } catch {
    return undefined;
  }
}
