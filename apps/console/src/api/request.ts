import { isJsonObject, PawlError } from '@pawl/kernel';
import { dropToken, storedToken } from '../session/token.ts';
import { setClock } from './clock.ts';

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
  const headers = { 'content-type': 'application/json' };
  return (await send(url, { method: 'POST', headers, body: JSON.stringify(body) })).json() as Promise<T>;
}

/** Throws a `PawlError` unless the request succeeds. A token that is no longer accepted ends the session. */
export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  const token = storedToken();
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers, cache: 'no-store' }).catch(() => {
    throw new PawlError('UNAVAILABLE', 'Pawl cannot be reached. Check your connection.');
  });
  setClock(response.headers.get('date'));
  if (response.ok) return response;

  const error = await errorOf(response);
  if (token && error.code === 'UNAUTHENTICATED') dropToken(`You were signed out. ${error.message}`);
  throw error;
}

export function hasCode(error: unknown, ...codes: string[]): error is PawlError {
  return error instanceof PawlError && codes.includes(error.code);
}

async function errorOf(response: Response): Promise<PawlError> {
  const body: unknown = await response.json().catch(() => undefined);
  return isJsonObject(body) && typeof body.code === 'string' && typeof body.detail === 'string'
    ? new PawlError(body.code, body.detail)
    : new PawlError('UNAVAILABLE', `Pawl is not available (HTTP ${response.status}).`);
}
