import { SdkHttpError } from '@modelcontextprotocol/client';
import { failedToConnect } from '@pawl/connectors';
import { causesOf } from './refusal.ts';

/** A request failed before the server could act on it. */
export class NotSentError extends Error {}

/** HTTP 429, or a 503 with `Retry-After`. The SDK's error for a status would lose that header. */
export class BusyError extends Error {
  constructor(
    readonly status: number,
    readonly retryAfterMs: number | undefined,
  ) {
    super(`It is busy (HTTP ${status})`);
  }
}

/**
 * Statuses with which a server or a proxy turns a request away unprocessed. An expired session gets 404 or 400.
 * No 5xx is among them, because a proxy also answers so when the server dies in the middle of a call.
 * Nor is 408, which some frameworks send when a handler has run for too long.
 */
const TURNED_AWAY = [400, 401, 403, 404, 405, 406, 407, 410, 413, 415, 421, 429, 431];

/** Whether the error proves that the server did not act on the request. */
export function provesNotRun(error: unknown): boolean {
  if (error instanceof SdkHttpError || error instanceof BusyError) return TURNED_AWAY.includes(error.status);
  return error instanceof NotSentError || failedToConnect(error);
}

/** How long the server asked to be left alone. */
export function retryAfterOf(error: unknown): number | undefined {
  return causesOf(error).find((each) => each instanceof BusyError)?.retryAfterMs;
}
