import { isJsonObject, messageOf } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { createRemoteJWKSet } from 'jose';
import * as oauth from 'oauth4webapi';

export interface Discovered {
  readonly metadata: oauth.AuthorizationServer;
  readonly keys: ReturnType<typeof createRemoteJWKSet>;
}

const TIMEOUT_MS = 5000;

/** Reads the discovery document under a URL. Throws `UNAVAILABLE`. */
export async function discover(
  authority: string,
  { renamesIssuer }: { renamesIssuer: boolean },
): Promise<Discovered> {
  try {
    const response = await oauth.discoveryRequest(new URL(authority), requestOptions(authority, TIMEOUT_MS));
    const named = (await issuerNamedBy(response)) ?? authority;
    const metadata = await oauth.processDiscoveryResponse(new URL(named), response);
    if (!renamesIssuer && withoutClosingSlash(named) !== withoutClosingSlash(authority)) {
      throw new Error(`its discovery document names another issuer, ${named}`);
    }
    if (metadata.jwks_uri === undefined) throw new Error('it publishes no jwks_uri');
    return {
      metadata,
      keys: createRemoteJWKSet(new URL(metadata.jwks_uri), { timeoutDuration: TIMEOUT_MS }),
    };
  } catch (error) {
    throw issuerUnavailable(authority, error);
  }
}

export function requestOptions(
  issuer: string,
  timeoutMs: number,
): Pick<oauth.DiscoveryRequestOptions, 'signal'> {
  const options = {
    signal: AbortSignal.timeout(timeoutMs),
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The configuration allows http on loopback only.
    [oauth.allowInsecureRequests]: new URL(issuer).protocol === 'http:',
  };
  return options;
}

export function issuerUnavailable(issuer: string, error: unknown): Unavailable {
  const { cause } = error as Error;
  const why = messageOf(cause instanceof Error ? cause : error).replace(/\.$/, '');
  return new Unavailable(`The OIDC issuer ${issuer} cannot be used: ${why}.`, { cause: error });
}

async function issuerNamedBy(response: Response): Promise<string | undefined> {
  const document: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  return isJsonObject(document) && typeof document.issuer === 'string' ? document.issuer : undefined;
}

function withoutClosingSlash(url: string): string {
  return new URL(url).href.replace(/\/$/, '');
}
