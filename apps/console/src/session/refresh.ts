// A provider that rotates refresh tokens ends the session if one is used twice, and a duplicated tab has a copy. So
// each generation of a session has a lock, which the tab that refreshes it never releases. The others adopt the result.

import { PawlError } from '@pawl/kernel';
import { hasCode } from '../api/fetch-gateway.ts';
import { redeemRefreshToken, type Grant } from './grants.ts';
import { dropRenewal, keepToken, storedRenewal, storedToken, watchToken, type Renewal } from './token.ts';

interface Announcement {
  readonly token: string;
  readonly renewal: Renewal;
}

/** The part of a token's lifetime after which it is replaced. */
const USED_SHARE = 0.75;
const SHORTEST_USE_SECONDS = 1;
const LONGEST_USE_SECONDS = 86_400;
const RETRY_MS = 5000;
const LOCK_TIMEOUT_MS = 60_000;

const otherTabs = new BroadcastChannel('pawl.session');
let refreshing: Promise<void> | undefined;
let timer: number | undefined;

/** Keeps a grant as this generation of a session. A provider that does not rotate sends no new refresh token. */
export function keepGrant(
  grant: Grant,
  session: Omit<Renewal, 'dueAt' | 'refreshToken'> & Partial<Renewal>,
): void {
  const refreshToken = grant.refreshToken ?? session.refreshToken;
  const seconds = Math.min(
    Math.max(grant.lifetimeSeconds * USED_SHARE, SHORTEST_USE_SECONDS),
    LONGEST_USE_SECONDS,
  );
  const dueAt = Date.now() + seconds * 1000;
  keepToken(grant.token, refreshToken === undefined ? undefined : { ...session, refreshToken, dueAt });
}

/** From now on, replaces each token before it expires. */
export function keepSessionFresh(): void {
  otherTabs.addEventListener('message', ({ data }) => compareWith(data as Announcement));
  const schedule = (): void => refreshIn((storedRenewal()?.dueAt ?? 0) - Date.now());
  watchToken(schedule);
  schedule();
}

/** Replaces the stored token, unless the session cannot be refreshed. Throws `UNAVAILABLE`, and the session stays. */
export function refreshSession(): Promise<void> {
  const renewal = storedRenewal();
  if (!renewal) return Promise.resolve();
  return (refreshing ??= refreshInOneTab(renewal).finally(() => (refreshing = undefined)));
}

function refreshIn(delayMs: number): void {
  clearTimeout(timer);
  timer = window.setTimeout(() => void refreshSession().catch(() => refreshIn(RETRY_MS)), delayMs);
}

function refreshInOneTab(renewal: Renewal): Promise<void> {
  // A tab that is ahead answers with its newer token.
  announce();
  const replaced = new AbortController();
  const stopWatching = watchToken(() => replaced.abort());
  const signal = AbortSignal.any([replaced.signal, AbortSignal.timeout(LOCK_TIMEOUT_MS)]);
  return new Promise<void>((resolve, reject) => {
    const refreshAndHold = async (): Promise<void> => {
      const isSpent = isCurrent(renewal) && (await redeem(renewal));
      resolve();
      if (isSpent) await new Promise<never>(() => undefined);
    };
    navigator.locks
      .request(`pawl.session.${renewal.sessionId}.${renewal.generation}`, { signal }, refreshAndHold)
      .catch((error: unknown) => {
        if (replaced.signal.aborted) resolve();
        else if (hasCode(error, 'UNAVAILABLE')) reject(error);
        else reject(new PawlError('UNAVAILABLE', 'Another tab has not finished refreshing this session.'));
      });
  }).finally(stopWatching);
}

/** Gives whether the session has a new generation. If the provider refuses, it ends when its token does. */
async function redeem(renewal: Renewal): Promise<boolean> {
  const grant = await redeemRefreshToken(renewal.oidc, renewal.refreshToken).catch((error: unknown) => {
    if (hasCode(error, 'UNAVAILABLE')) throw error;
    return undefined;
  });
  // The person may have signed out meanwhile.
  if (!isCurrent(renewal)) return false;
  if (!grant) {
    dropRenewal();
    return false;
  }
  keepGrant(grant, { ...renewal, generation: renewal.generation + 1 });
  announce();
  return true;
}

function isCurrent({ sessionId, generation }: Renewal): boolean {
  const stored = storedRenewal();
  return stored?.sessionId === sessionId && stored.generation === generation;
}

function announce(): void {
  const [token, renewal] = [storedToken(), storedRenewal()];
  if (token !== null && renewal) otherTabs.postMessage({ token, renewal } satisfies Announcement);
}

function compareWith({ token, renewal: theirs }: Announcement): void {
  const ours = storedRenewal();
  if (ours?.sessionId !== theirs.sessionId) return;
  if (theirs.generation > ours.generation) keepToken(token, theirs);
  else if (theirs.generation < ours.generation) announce();
}
