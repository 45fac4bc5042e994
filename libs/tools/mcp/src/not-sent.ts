import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { failedToConnect } from '@pawl/connectors';

/** A request failed before any of it left this process. */
export class NotSentError extends Error {}

/**
 * Statuses with which a server or a proxy turns a request away unprocessed. An expired session gets 404 or 400.
 * No 5xx is among them, because a proxy also answers so when the server dies in the middle of a call.
 */
const TURNED_AWAY = [400, 401, 403, 404, 405, 406, 407, 408, 410, 413, 415, 421, 429, 431];

/** Whether the error proves that the server did not act on the request. */
export function provesNotRun(error: unknown): boolean {
  if (error instanceof StreamableHTTPError) return TURNED_AWAY.includes(error.code ?? 0);
  return error instanceof NotSentError || failedToConnect(error);
}
