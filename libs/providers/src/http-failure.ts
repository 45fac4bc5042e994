import { isJsonObject, LIMITS, nestsDeeperThan, type JsonObject } from '@pawl/kernel';
import { BOUNDED, CallFailure, type Reason } from './failure.ts';

type Headers = Record<string, string | string[] | undefined>;

// Providers, and the gateways in front of them, nest these marks differently, so the whole body is searched.
const SPENT = /insufficient_quota|_spend_limit_reached|credit balance|"quotaId":\s*"[^"]{0,200}PerDay/i;
const TOO_LONG = /prompt is too long|context_length_exceeded|input token count|maximum context length/i;
const RETRY_DELAY = /"retryDelay":\s*"([\d.]+)s"/;

/** Classifies a response whose status is not a success. */
export function httpFailure(status: number, headers: Headers, body: string): CallFailure {
  const reason = reasonOf(status, body);
  const detail = `HTTP ${status} ${body}`.trim();
  const override = headers['x-should-retry'];
  const passing = reason === 'rate_limited' || reason === 'unavailable';
  if (override === 'false' || (!passing && override !== 'true')) return new CallFailure(reason, detail);

  const retryAfterMs = requestedWait(headers, body);
  return new CallFailure(reason, detail, {
    retry: 'transient',
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  });
}

/** Classifies an error that a gateway put inside a successful response, by the status in its `code`. */
export function embeddedFailure(error: unknown): CallFailure {
  const text = quote(error);
  const { code }: JsonObject = isJsonObject(error) ? error : {};
  const status = typeof code === 'number' || typeof code === 'string' ? Number(code) : NaN;
  if (status >= 400 && status < 600) return httpFailure(status, {}, text);

  const reason = reasonOf(400, text);
  return reason === 'bad_request'
    ? new CallFailure('unavailable', text, BOUNDED)
    : new CallFailure(reason, text);
}

/** An error body on one line, without escapes of the server's choosing that could hide a key from redaction. */
export function quote(json: unknown): string {
  return nestsDeeperThan(json, LIMITS.nesting) ? '(a body too deep to show)' : JSON.stringify(json);
}

function reasonOf(status: number, body: string): Reason {
  if (status >= 500 || status === 408 || status === 409) return 'unavailable';
  if (status === 402 || SPENT.test(body)) return 'quota';
  if (status === 429) return 'rate_limited';
  if (status === 401 || status === 403 || body.includes('API_KEY_INVALID')) return 'credentials';
  return TOO_LONG.test(body) ? 'context_too_long' : 'bad_request';
}

function requestedWait(headers: Headers, body: string): number | undefined {
  const retryAfter = String(headers['retry-after']);
  const wait = [
    Number.parseFloat(String(headers['retry-after-ms'])),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter) - Date.now(),
    Number(RETRY_DELAY.exec(body)?.[1]) * 1000,
  ].find((ms) => Math.abs(ms) <= Number.MAX_SAFE_INTEGER);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
