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

/** Whether the server was away, had no leader or was too slow, so that the same request may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status === 503;
  return (
    error instanceof JetStreamError ||
    error instanceof errors.TimeoutError ||
    error instanceof errors.RequestError ||
    error instanceof errors.ClosedConnectionError ||
    error instanceof errors.DrainingConnectionError
  );
}
