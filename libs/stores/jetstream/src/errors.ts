import { JetStreamApiError, JetStreamError } from '@nats-io/jetstream';
import { errors } from '@nats-io/transport-node';

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

/** The store's general failure code also covers a full disk, so only its words tell this case apart. */
export function isKeyTaken(error: unknown): boolean {
  return (
    error instanceof JetStreamApiError && error.message.includes('maximum messages per subject exceeded')
  );
}

/** Nobody listens for a stream while it has no leader. The client reports that as JetStream not being enabled. */
export function isUnanswered(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof errors.RequestError && error.cause.isNoResponders();
}

/** Whether the server was away, had no leader or was too slow, so that the same request may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status === 503;
  return (
    isUnanswered(error) ||
    error instanceof JetStreamError ||
    error instanceof errors.TimeoutError ||
    error instanceof errors.RequestError ||
    error instanceof errors.ClosedConnectionError ||
    error instanceof errors.DrainingConnectionError
  );
}
