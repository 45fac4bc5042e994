import {
  auth,
  ClientCredentialsProvider,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  isStrictScopeSuperset,
  OAuthError,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { McpServerSettings } from '@pawl/config';
import { NotSentError } from './not-sent.ts';
import { reasonOf } from './refusal.ts';
import type { ServerSecrets } from './server-secrets.ts';

type OAuthSettings = NonNullable<McpServerSettings['oauth']>;

/** A token, and what it takes to ask for the next one. */
interface Grant {
  readonly token: string;
  readonly renewAt: number;
  readonly issuer?: string;
  readonly scope?: string;
  readonly resourceMetadataUrl?: URL;
}

const RENEW_AT_SHARE_OF_LIFETIME = 0.9;
/** Some issuers decode the credentials of HTTP Basic as a form, and others do not. */
const AMBIGUOUS_IN_BASIC = /[+%]|[^ -~]/;

class Provider extends ClientCredentialsProvider {
  override clientInformation(): ReturnType<ClientCredentialsProvider['clientInformation']> {
    const client = super.clientInformation();
    const isAmbiguous =
      client.client_id.includes(':') || AMBIGUOUS_IN_BASIC.test(`${client.client_id}${client.client_secret}`);
    return isAmbiguous ? { ...client, token_endpoint_auth_method: 'client_secret_post' } : client;
  }
}

/** The access token of one server, by the client credentials grant. All its sessions share it. */
export class AccessTokens {
  private grant?: Grant;
  private requesting?: Promise<void>;

  constructor(
    private readonly serverUrl: string,
    private readonly settings: OAuthSettings,
    private readonly vault: ServerSecrets,
    private readonly fetchFn: FetchLike,
  ) {}

  /** There is none before the server's first challenge, which says where to get one. */
  async current(): Promise<string | undefined> {
    // If the issuer is away, the old token may still do. If it does not, the server's 401 brings the error out.
    if (this.grant && performance.now() >= this.grant.renewAt) await this.request({}).catch(() => undefined);
    return this.grant?.token;
  }

  /** Takes a 401 or a 403 to a request with the token `sent`, and gives whether there is now a better token. */
  async answerChallenge(response: Response, sent: string | undefined): Promise<boolean> {
    const challenge = extractWWWAuthenticateParams(response);
    if (response.status === 401) {
      if (this.grant?.token === sent) await this.request(challenge);
      return true;
    }
    if (challenge.error !== 'insufficient_scope' || this.settings.scopes) return false;
    // A request that is under way may be for other scopes.
    while (this.requesting) await this.requesting.catch(() => undefined);
    if (!isStrictScopeSuperset(challenge.scope, this.grant?.scope)) return this.grant?.token !== sent;
    return this.request(challenge).then(
      () => true,
      (error: unknown) => {
        const { cause } = error as Error;
        if (cause instanceof OAuthError && cause.code === 'invalid_scope') return false;
        throw error;
      },
    );
  }

  /** Requests that need a token at the same time share one. */
  private request(challenge: Pick<Grant, 'scope' | 'resourceMetadataUrl'>): Promise<void> {
    return (this.requesting ??= this.fetchGrant(challenge)
      .then(
        (grant) => void (this.grant = grant),
        (cause: unknown) => {
          const code = cause instanceof OAuthError && cause.message !== cause.code ? `${cause.code}: ` : '';
          throw new NotSentError(`No OAuth token was issued: ${code}${reasonOf(cause)}`, { cause });
        },
      )
      .finally(() => (this.requesting = undefined)));
  }

  /** The secret is read each time, so it can be rotated. It goes only to the issuer that was set, or first used. */
  private async fetchGrant(challenge: Pick<Grant, 'scope' | 'resourceMetadataUrl'>): Promise<Grant> {
    const { clientId, secretRef, scopes, issuer = this.grant?.issuer } = this.settings;
    const clientSecret = await this.vault.read(secretRef);
    this.vault.add(`${clientId}:${clientSecret}`);
    // The SDK would write to the console, and its errors say the same.
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Unless it is set, the issuer is unknown until the first grant.
    const provider = new Provider({ clientId, clientSecret, expectedIssuer: issuer, logger: {} });
    const scope = scopes?.join(' ') ?? computeScopeUnion(this.grant?.scope, challenge.scope);
    const resourceMetadataUrl = challenge.resourceMetadataUrl ?? this.grant?.resourceMetadataUrl;
    const askedAt = performance.now();
    await auth(provider, { serverUrl: this.serverUrl, scope, resourceMetadataUrl, fetchFn: this.fetchFn });

    const tokens = provider.tokens();
    if (!tokens) throw new Error('The issuer answered without one.');
    this.vault.addAccessToken(tokens.access_token);
    const lifetimeMs = tokens.expires_in ? tokens.expires_in * 1000 : Infinity;
    return {
      token: tokens.access_token,
      renewAt: askedAt + lifetimeMs * RENEW_AT_SHARE_OF_LIFETIME,
      issuer: tokens.issuer,
      scope: scope ?? tokens.scope,
      resourceMetadataUrl,
    };
  }
}
