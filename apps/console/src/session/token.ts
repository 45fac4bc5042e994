// The token lives in this tab alone. Each change of it reloads the page, so nothing fetched for one user outlasts them.

const TOKEN = 'pawl.token';
const NOTICE = 'pawl.notice';

export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN);
}

export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN, token);
  sessionStorage.removeItem(NOTICE);
}

export function dropToken(notice: string): void {
  sessionStorage.removeItem(TOKEN);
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
