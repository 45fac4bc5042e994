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

/** Whether `fetch` failed in the look-up, the connection or the TLS handshake, and so sent nothing. */
export function failedToConnect(error: unknown): boolean {
  return error instanceof TypeError && connectErrors.has(Object(error.cause) as object);
}
