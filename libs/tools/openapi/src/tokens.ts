import type { OpenApiSettings } from '@pawl/config';
import { HTTP_LIMITS } from '@pawl/connectors/http';
import { messageOf } from '@pawl/kernel';
import type { Secrets } from '@pawl/secrets';
import * as oauth from 'oauth4webapi';
import { Headers } from 'undici';
import { sendOnce } from './transport.ts';

type Client = NonNullable<OpenApiSettings['oauth']>;

interface Grant {
  readonly token: Promise<string>;
  renewAt: number;
}

/** A token is renewed once this share of its life has passed. */
const USED_SHARE = 0.9;

/** Gets access tokens by OAuth's client credentials grant. Calls that need the same one share it. */
export class Tokens {
  private readonly grants = new Map<string, Grant>();

  constructor(
    private readonly client: Client,
    private readonly secrets: Secrets,
  ) {}

  /** Gives another token than `refused`, unless the issuer repeats itself. */
  async get(tokenUrl: string, scopes: readonly string[], refused: readonly string[]): Promise<string> {
    const key = [tokenUrl, ...scopes].join(' ');
    const held = this.grants.get(key);
    if (held && Date.now() < held.renewAt) {
      const token = await held.token;
      if (!refused.includes(token)) return token;
      if (this.grants.get(key) !== held) return this.get(tokenUrl, scopes, []);
    }
    const grant: Grant = {
      renewAt: Infinity,
      token: this.request(tokenUrl, scopes).then(
        ({ access_token, expires_in = Infinity }) => {
          grant.renewAt = Date.now() + expires_in * 1000 * USED_SHARE;
          return access_token;
        },
        (error: unknown) => {
          grant.renewAt = 0;
          const reason = error instanceof oauth.ResponseBodyError ? error.error : messageOf(error);
          throw new Error(`${new URL(tokenUrl).host} gave no access token: ${reason}`);
        },
      ),
    };
    this.grants.set(key, grant);
    return grant.token;
  }

  private async request(tokenUrl: string, scopes: readonly string[]): Promise<oauth.TokenEndpointResponse> {
    const { clientId, secretRef, audience } = this.client;
    const secret = await this.secrets.read(secretRef);
    const server = { issuer: tokenUrl, token_endpoint: tokenUrl };
    const client = { client_id: clientId };
    const parameters = {
      ...(scopes.length > 0 && { scope: scopes.join(' ') }),
      ...(audience && { audience }),
    };
    const ask = (authentication: oauth.ClientAuth): Promise<Response> =>
      oauth.clientCredentialsGrantRequest(server, client, authentication, parameters, {
        [oauth.customFetch]: post,
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- The scheme is the operator's choice, as in baseURL.
        [oauth.allowInsecureRequests]: true,
      });
    // A document does not say how its issuer takes the secret, and some take it only in the body.
    let response = await ask(oauth.ClientSecretBasic(secret));
    if (response.status === 400 || response.status === 401)
      response = await ask(oauth.ClientSecretPost(secret));
    return oauth.processClientCredentialsResponse(server, client, response);
  }
}

async function post(
  url: string,
  { headers, body }: oauth.CustomFetchOptions<'POST', URLSearchParams>,
): Promise<Response> {
  const request = { method: 'POST', url: new URL(url), headers: new Headers(headers), body: String(body) };
  const reply = await sendOnce(request, AbortSignal.timeout(HTTP_LIMITS.seconds * 1000));
  if (reply.unread) throw reply.unread;
  return new Response(reply.body || null, {
    status: reply.status,
    headers: { 'content-type': 'application/json' },
  });
}
