import * as oauth from 'oauth4webapi';
import { reasonOf, redeemCode, type Oidc } from './grants.ts';
import { keepGrant } from './refresh.ts';
import { leaveNotice, SIGNED_OUT, storedNotice } from './token.ts';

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
    ...oidc.parameters,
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
  await redeem(attempt, answer).catch((error: unknown) =>
    leaveNotice(`Signing in failed: ${reasonOf(error)}`),
  );
}

async function redeem({ oidc, verifier, state, nonce }: Attempt, answer: URLSearchParams): Promise<void> {
  const checked = oauth.validateAuthResponse(
    { issuer: oidc.issuer },
    { client_id: oidc.clientId },
    answer,
    state,
  );
  const code = checked.get('code');
  if (code === null) throw new Error('the provider sent no code.');
  const grant = await redeemCode(oidc, { code, code_verifier: verifier, redirect_uri: REDIRECT_URI }, nonce);
  keepGrant(grant, { sessionId: crypto.randomUUID(), generation: 0, oidc });
}
