import {
  createInbox,
  errors,
  type Msg,
  type NatsConnection,
  type Payload,
  type PublishOptions,
  type RequestOptions,
} from '@nats-io/transport-node';
import { TransientMap } from '@pawl/ports';

export interface BatchedConnection extends NatsConnection {
  /** Has something sent with the rest of this turn of the event loop. */
  batch(send: () => void): void;
}

type Answer = (answer: Msg | Error) => void;

const NO_RESPONDERS = 503;
const TIMEOUT_MS = 5000;

/**
 * The same connection, less two costs of the client's: a write to the socket for nearly every message, and an
 * error with a stack trace for every request that succeeds. What a publish would have thrown goes to `dropped`.
 */
export function batched(nats: NatsConnection, dropped: (error: unknown) => void): BatchedConnection {
  const inbox = `${createInbox()}.`;
  const unanswered = new TransientMap<string, Answer>();
  let requests = 0;
  let unsent: (() => void)[] = [];

  function batch(send: () => void): void {
    if (unsent.push(send) === 1) setImmediate(sendAll);
  }

  function sendAll(): void {
    const sends = unsent;
    unsent = [];
    for (const send of sends) {
      try {
        send();
      } catch (error) {
        if (!nats.isClosed()) dropped(error);
      }
    }
  }

  function request(subject: string, payload?: Payload, options?: RequestOptions): Promise<Msg> {
    return new Promise((resolve, reject) => {
      const reply = inbox + (requests++).toString(36);
      const timer = setTimeout(() => answer(new errors.TimeoutError()), options?.timeout ?? TIMEOUT_MS);
      const answer: Answer = (message) => {
        clearTimeout(timer);
        unanswered.delete(reply);
        if (message instanceof Error) reject(message);
        else if (message.headers?.code === NO_RESPONDERS) reject(noResponders(subject));
        else resolve(message);
      };
      unanswered.set(reply, answer);
      batch(() => {
        try {
          nats.publish(subject, payload, { reply, headers: options?.headers });
        } catch (error) {
          answer(error as Error);
        }
      });
    });
  }

  function failAll(error: Error): void {
    for (const [, answer] of unanswered.entries()) answer(error);
  }

  nats.subscribe(`${inbox}*`, {
    callback: (error, message) => (error ? failAll(error) : unanswered.get(message.subject)?.(message)),
  });
  void nats.closed().then(() => failAll(new errors.ClosedConnectionError()));

  return Object.assign(Object.create(nats) as NatsConnection, {
    batch,
    request,
    publish: (subject: string, payload?: Payload, options?: PublishOptions) =>
      batch(() => nats.publish(subject, payload, options)),
    flush() {
      sendAll();
      return nats.flush();
    },
    close: () => nats.close(),
  });
}

function noResponders(subject: string): Error {
  const cause = new errors.NoRespondersError(subject);
  return new errors.RequestError(cause.message, { cause });
}
