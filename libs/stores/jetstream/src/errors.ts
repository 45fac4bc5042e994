import { JetStreamApiError, JetStreamError } from '@nats-io/jetstream';
import { errors } from '@nats-io/transport-node';

export const INSUFFICIENT_STORAGE = 10047;
export const SUBJECTS_OVERLAP = 10065;
const ACCOUNT_FULL = 10002;
const SERVER_FULL = 10023;

// These come under the general failure code of whichever request met them, so only their words tell them apart.
const STREAM_FULL = /maximum (bytes|messages) exceeded/;
const DISK_FAULT =
  /no space left|disk quota exceeded|file too large|input\/output error|read-only file system/;

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

/** The store's general failure code also covers a full disk, so only its words tell this case apart. */
export function isKeyTaken(error: unknown): boolean {
  return (
    error instanceof JetStreamApiError && error.message.includes('maximum messages per subject exceeded')
  );
}

/** Whether the server, the account or the stream is at its limit. Deleting makes room. */
export function isFull(error: unknown): boolean {
  if (hasCode(error, ACCOUNT_FULL, SERVER_FULL, INSUFFICIENT_STORAGE)) return true;
  return error instanceof JetStreamApiError && STREAM_FULL.test(error.message);
}

/** Whether JetStream understood a request and turned it down, for whatever reason. */
export function isRefusal(error: unknown): boolean {
  return error instanceof JetStreamApiError && error.status !== 503;
}

export function isDiskFault(error: unknown): boolean {
  return error instanceof JetStreamApiError && DISK_FAULT.test(error.message);
}

/** Nobody listens for a stream while it has no leader. The client reports that as JetStream not being enabled. */
export function isUnanswered(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof errors.RequestError && error.cause.isNoResponders();
}

/** Whether the server was away, full or too slow, or had no leader, so that the same request may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status === 503 || isFull(error) || isDiskFault(error);
  return (
    isUnanswered(error) ||
    error instanceof JetStreamError ||
    error instanceof errors.TimeoutError ||
    error instanceof errors.RequestError ||
    error instanceof errors.ClosedConnectionError ||
    error instanceof errors.DrainingConnectionError
  );
}
