import type { ConsumerMessages } from '@nats-io/jetstream';
import type { Subscription } from '@nats-io/transport-node';

/** A server that is away never answers. */
const PATIENCE_MS = 1000;

/**
 * Ends a pull once the jobs that the server has sent have arrived. The client's own `stop` drops those, and each
 * would then wait out its lease. It can drain a pull, but offers that only for a whole connection.
 *
 * The server keeps the pull until it next looks, which `askForInfo` makes it do. A job that is handed back sooner
 * goes to the ended pull and waits out its lease, and NATS 2.9 then also sends its latest job again, as a new one.
 */
export async function finishPull(messages: ConsumerMessages, askForInfo: () => unknown): Promise<void> {
  const { sub } = messages as ConsumerMessages & { sub: Subscription };
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    sub.drain().then(askForInfo).then(done, done);
  });
  messages.stop();
}
