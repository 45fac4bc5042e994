// The session lives in this tab alone. Each change of user reloads the page, so nothing fetched for one outlasts them.

import type { Oidc } from './grants.ts';

/** What it takes to get the session's next token. */
export interface Renewal {
  /** Names the sign-in. A tab that was duplicated has the same as its original. */
  readonly sessionId: string;
  /** How often the session has been refreshed. */
  readonly generation: number;
  readonly oidc: Oidc;
  readonly refreshToken: string;
  /** When to refresh, by this device's clock. */
  readonly dueAt: number;
}

const TOKEN = 'pawl.token';
const RENEWAL = 'pawl.renewal';
const NOTICE = 'pawl.notice';

const watchers = new Set<() => void>();

export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN);
}

export function storedRenewal(): Renewal | undefined {
  const stored = sessionStorage.getItem(RENEWAL);
  return stored === null ? undefined : (JSON.parse(stored) as Renewal);
}

export function keepToken(token: string, renewal?: Renewal): void {
  sessionStorage.setItem(TOKEN, token);
  if (renewal) sessionStorage.setItem(RENEWAL, JSON.stringify(renewal));
  else dropRenewal();
  sessionStorage.removeItem(NOTICE);
  for (const watcher of [...watchers]) watcher();
}

/** Calls `changed` whenever a token is kept, until the function that it gives is called. */
export function watchToken(changed: () => void): () => void {
  watchers.add(changed);
  return () => watchers.delete(changed);
}

export function dropRenewal(): void {
  sessionStorage.removeItem(RENEWAL);
}

export function dropToken(notice: string): void {
  sessionStorage.removeItem(TOKEN);
  dropRenewal();
  leaveNotice(notice);
  location.reload();
}

export function leaveNotice(notice: string): void {
  sessionStorage.setItem(NOTICE, notice);
}

/** Why the person is at the sign-in page again. */
export function storedNotice(): string | null {
  return sessionStorage.getItem(NOTICE);
}

export const SIGNED_OUT = 'You have signed out.';
