import type { ConsumerMessages } from '@nats-io/jetstream';
import type { Subscription } from '@nats-io/transport-node';

/** A server that is away never confirms a drain. */
const PATIENCE_MS = 1000;

/**
 * Ends a pull once the jobs that the server has sent have arrived. The client's own `stop` drops those, and each
 * would then wait out its lease. It can drain a pull, but offers that only for a whole connection.
 */
export function finishPull(messages: ConsumerMessages): void {
  const stop = (): void => {
    clearTimeout(timer);
    messages.stop();
  };
  const timer = setTimeout(stop, PATIENCE_MS);
  (messages as ConsumerMessages & { sub: Subscription }).sub.drain().then(stop, stop);
}
