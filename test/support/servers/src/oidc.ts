import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { ClientMetadata, Configuration, default as Provider } from 'oidc-provider';

export interface OidcOptions {
  /** The claims of each account. A person signs in with its name, and a service asks for its token. */
  readonly accounts: Readonly<Record<string, object>>;
  /** Where the public client `pawl` may send people back to. It is read at each sign-in, so it can grow. */
  readonly redirectUris?: readonly string[];
}

export interface OidcServer {
  readonly issuer: string;
  /** A JWT access token, by the client credentials grant. */
  token(account: string, options?: { audience?: string; seconds?: number }): Promise<string>;
  stop(): Promise<void>;
}

const SECRET = 'secret-of-every-service';
const HOUR = 3600;
const FORM = `<!doctype html><html lang="en"><title>Sign in</title>
<form method="post"><label>Account <input name="account"></label> <button>Continue</button></form></html>`;

/** A certified OpenID provider, `oidc-provider`, on a loopback port. */
export async function startOidc(options: OidcOptions): Promise<OidcServer> {
  const { default: Provider } = await import('oidc-provider');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, configuration(options));
  provider.Client.prototype.redirectUriAllowed = (uri) => options.redirectUris?.includes(uri) ?? false;
  const handle = provider.callback();
  server.on('request', (request, response) => {
    void (request.url?.startsWith('/interaction/')
      ? interact(provider, request, response)
      : handle(request, response));
  });

  return {
    issuer,
    async token(account, { audience = 'pawl', seconds = HOUR } = {}) {
      const body = new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: account,
        client_secret: SECRET,
        resource: `urn:${audience}:${seconds}`,
      });
      const response = await fetch(`${issuer}/token`, { method: 'POST', body });
      return ((await response.json()) as { access_token: string }).access_token;
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function configuration({ accounts }: OidcOptions): Configuration {
  const services = Object.keys(accounts).map((name): ClientMetadata => ({
    client_id: name,
    client_secret: SECRET,
    token_endpoint_auth_method: 'client_secret_post',
    grant_types: ['client_credentials'],
    response_types: [],
  }));
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return {
    clients: [
      { client_id: 'pawl', token_endpoint_auth_method: 'none', redirect_uris: ['http://127.0.0.1/'] },
      ...services,
    ],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    claims: { openid: ['sub'], profile: Object.values(accounts).flatMap((claims) => Object.keys(claims)) },
    conformIdTokenClaims: false,
    clientBasedCORS: () => true,
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    extraTokenClaims: (_context, { clientId = '' }) => ({ ...accounts[clientId] }),
    ttl: {
      AccessToken: HOUR,
      Grant: HOUR,
      IdToken: HOUR,
      Interaction: HOUR,
      Session: HOUR,
      ClientCredentials: (_context, token) => token.resourceServer?.accessTokenTTL ?? HOUR,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_context, resource) {
          const [, audience, seconds] = resource.split(':');
          return { scope: '', audience, accessTokenFormat: 'jwt', accessTokenTTL: Number(seconds) };
        },
      },
    },
  };
}

/** The provider's own sign-in page loads fonts from the internet. */
async function interact(
  provider: Provider,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== 'POST') return void response.setHeader('content-type', 'text/html').end(FORM);
  const accountId = new URLSearchParams(await text(request)).get('account') ?? '';
  const grant = new provider.Grant({ accountId, clientId: 'pawl' });
  grant.addOIDCScope('openid profile');
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
