import type { buildConnector } from 'undici';

const connectErrors = new WeakSet<object>();

/** Wraps an undici connector, so that `failedToConnect` recognises its errors. */
export function trackConnectErrors(connect: buildConnector.connector): buildConnector.connector {
  return (options, done) =>
    connect(options, (...result) => {
      if (result[0]) connectErrors.add(result[0]);
      done(...result);
    });
}

/** The error that `fetch` has wrapped. It wraps a proxy's refusal of a tunnel twice, as a cancelled request. */
export function networkErrorOf(error: unknown): unknown {
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  return cause instanceof DOMException ? (cause.cause ?? cause) : cause;
}

/** Whether `fetch` failed in the look-up, the connection, a proxy's tunnel or the TLS handshake, and so sent nothing. */
export function failedToConnect(error: unknown): boolean {
  return error instanceof TypeError && connectErrors.has(Object(networkErrorOf(error)) as object);
}
