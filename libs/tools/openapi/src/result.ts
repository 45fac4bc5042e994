import { parseRetryAfter, RetryableError, ToolError } from '@pawl/connectors';
import { LIMITS, nestsDeeperThan, type Json, type JsonObject } from '@pawl/kernel';
import { parseResultJson } from '@pawl/schema';
import type { Redactor } from '@pawl/secrets';
import { isJsonType } from './media-types.ts';
import { asText } from './styles.ts';
import type { Incoming } from './transport.ts';

/** Credentials, and what only a browser or a cache reads. */
const UNSHOWN_HEADER =
  /^(set-cookie|(proxy-)?authorization|access-control-.*|alt-svc|cache-control|connection|content-(encoding|security-policy.*)|cross-origin-.*|date|expires|keep-alive|nel|pragma|referrer-policy|report.*|server|strict-transport-security|transfer-encoding|vary|x-(content-type-options|frame-options|xss-protection))$/;
/** The server says that it did not act, and that it may later. */
const TRY_LATER = [425, 429];
/** The request may have run: some frameworks send 408 when a handler has taken too long. */
const OUTAGE = [408, 502, 503, 504];
const NOT_IMPLEMENTED = [501, 505];

/** What a call returns. Throws for a status that is a failure, saying whether another attempt may help or harm. */
export function resultOf(reply: Incoming, method: string, redactor: Redactor): JsonObject {
  const { status, unread } = reply;
  const body = reply.body === '' ? undefined : redactor.hideIn(bodyOf(reply));
  const headers = redactor.hideIn(
    Object.fromEntries(Object.entries(reply.headers).filter(([name]) => !UNSHOWN_HEADER.test(name))),
  );
  // These three say where the result is, or that the caller has it. Other redirects ask for the request again.
  if (status < 300 || [302, 303, 304].includes(status)) {
    // A change that the status confirms has been made, whatever became of the body.
    if (unread && method === 'GET') throw unread;
    const warning = unread ? `The call succeeded, but its body is lost. ${unread.message}` : reply.warning;
    return { status, headers, ...(body !== undefined && { body }), ...(warning && { warning }) };
  }

  const code = `HTTP_${status}`;
  const detail =
    status < 400
      ? ` It redirects to ${headers.location ?? 'nowhere'}, and Pawl follows no redirect to another origin or method.`
      : body === undefined || reply.encoding
        ? ''
        : ` ${asText(body)}`;
  const message = `The API answered with status ${status}.${detail}`;
  const retryAfterMs = parseRetryAfter(reply.headers['retry-after']);
  const wait = retryAfterMs === undefined ? {} : { retryAfterMs };
  if (OUTAGE.includes(status)) throw new RetryableError(code, message, { retry: 'transient', ...wait });
  if (TRY_LATER.includes(status) || (status >= 400 && status < 500 && retryAfterMs !== undefined))
    throw new RetryableError(code, message, { retry: 'transient', safeToRepeat: true, ...wait });
  if (status < 500 || NOT_IMPLEMENTED.includes(status)) throw new ToolError(code, message);
  // Other faults are often caused by the arguments, and would never pass.
  const retry = retryAfterMs === undefined ? 'bounded' : 'transient';
  throw new RetryableError(code, message, { retry, ...wait });
}

function bodyOf({ body, mediaType, headers }: Incoming): Json {
  if (mediaType !== undefined) return { type: 'file', mediaType, data: body };
  if (!isJsonType(headers['content-type'] ?? '')) return body;
  try {
    const value = parseResultJson(body);
    return nestsDeeperThan(value, LIMITS.nesting - 1) ? body : value;
  } catch {
    return body;
  }
}
