import { isJsonObject, PawlError } from '@pawl/kernel';
import { setClock } from './clock.ts';

/** One request, whatever the session. Throws a `PawlError` unless it succeeds. */
export async function fetchGateway(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, cache: 'no-store' }).catch(() => {
    throw new PawlError('UNAVAILABLE', 'Pawl cannot be reached. Check your connection.');
  });
  setClock(response.headers.get('date'));
  if (response.ok) return response;
  throw await errorOf(response);
}

export function postingJson(body: object): RequestInit {
  return { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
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
