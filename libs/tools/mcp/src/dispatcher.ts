import { trackConnectErrors } from '@pawl/connectors';
import { createDispatchers, proxyFor } from '@pawl/proxy';
import { buildConnector, Pool, type Dispatcher } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** By default, undici cuts off a request or a stream that is silent for five minutes. */
function untimedPool(origin: string | URL, { connect }: Pool.Options): Dispatcher {
  const connector = typeof connect === 'function' ? connect : buildConnector({});
  return new Pool(origin, { headersTimeout: 0, bodyTimeout: 0, connect: trackConnectErrors(connector) });
}

/** Follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, except to this machine, which a proxy cannot reach. */
export function createRouter(): (url: URL) => Dispatcher {
  const dispatcherFor = createDispatchers({ factory: untimedPool });
  return ({ hostname, origin }) =>
    dispatcherFor(LOOPBACK.test(hostname) ? undefined : proxyFor(origin, process.env));
}
