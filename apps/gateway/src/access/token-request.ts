import { redact } from '@pawl/secrets';
import * as oauth from 'oauth4webapi';
import { z } from 'zod';
import { tokens } from '../contract/responses/access.ts';
import type { TokenRequest, Tokens } from './authenticator.ts';
import { unauthenticated } from './bearer.ts';
import { issuerUnavailable, requestOptions } from './discovery.ts';

interface ConfidentialClient {
  readonly issuer: string;
  readonly clientId: string;
  readonly secret: string;
}

/** It is long, because an issuer that rotates refresh tokens has spent the old one even if nobody reads its answer. */
const TIMEOUT_MS = 20_000;
/** These say that the issuer or the gateway's secret is at fault, and so must end nobody's session. */
const NOT_THE_USERS = ['invalid_client', 'server_error', 'temporarily_unavailable'];

const oauthError = z.object({ error: z.string(), error_description: z.string().optional() });

/** Makes the console's request to the token endpoint, with the client's secret. Nothing is kept, so any replica can. */
export async function requestTokens(
  server: oauth.AuthorizationServer,
  { issuer, clientId, secret }: ConfidentialClient,
  { grant_type: grantType, ...parameters }: TokenRequest,
): Promise<Tokens> {
  const authenticate = server.token_endpoint_auth_methods_supported?.includes('client_secret_post')
    ? oauth.ClientSecretPost
    : oauth.ClientSecretBasic;
  const response = await oauth
    .genericTokenEndpointRequest(
      server,
      { client_id: clientId },
      authenticate(secret),
      grantType,
      parameters,
      requestOptions(issuer, TIMEOUT_MS),
    )
    .catch((error: unknown) => {
      throw issuerUnavailable(issuer, error);
    });
  const body: unknown = await response.json().catch(() => undefined);
  const granted = tokens.safeParse(body);
  if (response.ok && granted.success) return granted.data;

  const { error, error_description: description } = oauthError.safeParse(body).data ?? {};
  const told = redact(description ?? error ?? 'no tokens', [secret], '[redacted]');
  if (error !== undefined && [400, 403].includes(response.status) && !NOT_THE_USERS.includes(error)) {
    throw unauthenticated(`The issuer refused: ${told}`);
  }
  throw issuerUnavailable(issuer, new Error(`its token endpoint answered ${response.status}, ${told}`));
}
