import { messageOf } from '@pawl/kernel';
import * as oauth from 'oauth4webapi';
import { keepToken, leaveNotice, SIGNED_OUT, storedNotice } from './token.ts';

export interface Oidc {
  readonly issuer: string;
  readonly authorizationEndpoint: string;
  readonly tokenEndpoint: string;
  readonly clientId: string;
  readonly scope: string;
  readonly bearer: 'id_token' | 'access_token';
}

/** What must survive the visit to the provider. */
interface Attempt {
  readonly oidc: Oidc;
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
  readonly returnTo: string;
}

const ATTEMPT = 'pawl.attempt';
const REDIRECT_URI = `${location.origin}/`;
/** The gateway checks the signature. Unless told of others, the library would expect RS256. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');

/** Leaves for the provider, with the code flow and PKCE. */
export async function beginSignIn(oidc: Oidc): Promise<void> {
  if (!isSecureContext) throw new Error('Single sign-on needs the console to be served over HTTPS.');
  const attempt: Attempt = {
    oidc,
    verifier: oauth.generateRandomCodeVerifier(),
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    returnTo: location.href,
  };
  const url = new URL(oidc.authorizationEndpoint);
  const parameters = {
    response_type: 'code',
    client_id: oidc.clientId,
    redirect_uri: REDIRECT_URI,
    scope: oidc.scope,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
    // The provider's own session would otherwise let the next person in as the one who left.
    ...(storedNotice() === SIGNED_OUT && { prompt: 'login' }),
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  location.assign(url);
}

/** If the provider has just sent the person back, keeps their token and restores the page that they asked for. */
export async function finishSignIn(): Promise<void> {
  const stored = sessionStorage.getItem(ATTEMPT);
  const answer = new URLSearchParams(location.search);
  if (stored === null || !answer.has('state')) return;
  const attempt = JSON.parse(stored) as Attempt;
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, '', attempt.returnTo);
  await redeem(attempt, answer).then(keepToken, (error: unknown) => {
    const { error_description: told } = error as { error_description?: string };
    leaveNotice(`Signing in failed: ${told ?? messageOf(error)}`);
  });
}

async function redeem({ oidc, verifier, state, nonce }: Attempt, answer: URLSearchParams): Promise<string> {
  const client = { client_id: oidc.clientId };
  const server = {
    issuer: oidc.issuer,
    token_endpoint: oidc.tokenEndpoint,
    id_token_signing_alg_values_supported: ALGORITHMS,
  };
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    oauth.None(),
    oauth.validateAuthResponse(server, client, answer, state),
    REDIRECT_URI,
    verifier,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The configuration allows http on loopback only.
    { [oauth.allowInsecureRequests]: oidc.issuer.startsWith('http:') },
  );
  const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
    expectedNonce: nonce,
  });
  const token = tokens[oidc.bearer];
  if (token === undefined) throw new Error(`the provider sent no ${oidc.bearer}.`);
  return token;
}
