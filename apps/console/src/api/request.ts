import { refreshSession } from '../session/refresh.ts';
import { dropToken, storedToken } from '../session/token.ts';
import { fetchGateway, hasCode, postingJson } from './fetch-gateway.ts';

export { hasCode };

/** What is undefined or empty is left out. */
export type Query = Readonly<Record<string, string | number | undefined>>;

/** A tag for paths, in which each value stays one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(url: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${url}?${search}` : url;
}

export async function get<T>(url: string, query: Query = {}): Promise<T> {
  return (await send(withQuery(url, query))).json() as Promise<T>;
}

export async function post<T>(url: string, body: object = {}): Promise<T> {
  return (await send(url, postingJson(body))).json() as Promise<T>;
}

/**
 * Throws a `PawlError` unless the request succeeds. A token that is not accepted is refreshed once, and otherwise
 * ends the session. The gateway checks a token before it does anything, so any request may be sent again.
 */
export async function send(url: string, init: RequestInit = {}, mayRefresh = true): Promise<Response> {
  const token = storedToken();
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  try {
    return await fetchGateway(url, { ...init, headers });
  } catch (error) {
    if (!token || !hasCode(error, 'UNAUTHENTICATED')) throw error;
    if (mayRefresh && storedToken() === token) await refreshSession();
    const latest = storedToken();
    if (mayRefresh && latest !== null && latest !== token) return send(url, init, false);
    if (latest !== null) dropToken(`You were signed out. ${error.message}`);
    throw error;
  }
}
