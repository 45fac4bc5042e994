import { isJsonObject, LIMITS, nestsDeeperThan, type JsonObject } from '@pawl/kernel';
import { reasonOf } from './error-words.ts';
import { BOUNDED, CallFailure } from './failure.ts';

type Headers = Record<string, string | string[] | undefined>;

/** The status that each kind of error has when it comes before a stream, by its `code` or `type`. */
const STATUSES = new Map<unknown, number>([
  ['invalid_request_error', 400],
  ['invalid_prompt', 400],
  ['authentication_error', 401],
  ['invalid_api_key', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['too_many_requests', 429],
  ['slow_down', 429],
  ['api_error', 500],
  ['server_error', 500],
  ['server_is_overloaded', 503],
  ['service_unavailable_error', 503],
  ['timeout_error', 504],
  ['overloaded_error', 529],
]);

const RETRY_DELAY = /"retryDelay":\s*"([\d.]+)s"/;
/** Such as "try again in 9m38.016s" and "retry after 20 seconds". */
const WAIT_IN_WORDS = /(?:try again|retry) (?:in|after) ((?:[\d.]{1,20} ?(?:ms|[hms])){1,3})/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Classifies a response whose status is not a success. */
export function httpFailure(status: number, headers: Headers, body: string): CallFailure {
  const reason = reasonOf(status, body);
  const detail = `HTTP ${status} ${body}`.trim();
  if (reason === 'malformed') return new CallFailure(reason, detail, BOUNDED);
  // A server may ask for a retry by its status alone, but the same request stays too long.
  const override = reason === 'context_too_long' ? undefined : headers['x-should-retry'];
  const passing = reason === 'rate_limited' || reason === 'unavailable';
  if (override === 'false' || (!passing && override !== 'true')) return new CallFailure(reason, detail);

  const retryAfterMs = requestedWait(headers, body);
  return new CallFailure(reason, detail, {
    retry: 'transient',
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  });
}

/** Classifies an error inside a successful response as the same error with its own status. */
export function embeddedFailure(error: unknown): CallFailure {
  const text = quote(error);
  const status = statusOf(isJsonObject(error) ? error : {});
  if (status !== undefined) return httpFailure(status, {}, text);

  const reason = reasonOf(undefined, text);
  return new CallFailure(reason, text, reason === 'unavailable' || reason === 'malformed' ? BOUNDED : {});
}

/** An error body on one line, without escapes of the server's choosing that could hide a key from redaction. */
export function quote(json: unknown): string {
  return nestsDeeperThan(json, LIMITS.nesting) ? '(a body too deep to show)' : JSON.stringify(json);
}

function statusOf({ code, status_code, status, type }: JsonObject): number | undefined {
  const stated = [code, status_code, status]
    .map((value) => (typeof value === 'number' || typeof value === 'string' ? Number(value) : NaN))
    .find((value) => value >= 400 && value < 600);
  return stated ?? STATUSES.get(code) ?? STATUSES.get(type);
}

function requestedWait(headers: Headers, body: string): number | undefined {
  const retryAfter = String(headers['retry-after']);
  const wait = [
    Number.parseFloat(String(headers['retry-after-ms'])),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter) - Date.now(),
    Number(RETRY_DELAY.exec(body)?.[1]) * 1000,
    waitInWords(body),
  ].find((ms) => Math.abs(ms) <= Number.MAX_SAFE_INTEGER);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

function waitInWords(body: string): number {
  const duration = WAIT_IN_WORDS.exec(body.replaceAll(' millisecond', 'ms'))?.[1]?.toLowerCase();
  if (duration === undefined) return NaN;
  const terms = [...duration.matchAll(/([\d.]+) ?(ms|[hms])/g)];
  return Math.round(terms.reduce((ms, [, count, unit = '']) => ms + Number(count) * (UNIT_MS[unit] ?? 0), 0));
}
