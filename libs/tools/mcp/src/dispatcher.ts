import { trackConnectErrors } from '@pawl/connectors';
import { Agent, buildConnector, EnvHttpProxyAgent, Pool, type Dispatcher } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** By default, undici cuts off a request or a stream that is silent for five minutes. */
function untimedPool(origin: string | URL, { connect }: Pool.Options): Dispatcher {
  const connector = typeof connect === 'function' ? connect : buildConnector({});
  return new Pool(origin, { headersTimeout: 0, bodyTimeout: 0, connect: trackConnectErrors(connector) });
}

/** Follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, except to this machine, which a proxy cannot reach. */
export class Dispatchers {
  private readonly direct = new Agent({ factory: untimedPool });
  private proxied?: Dispatcher;

  /** Throws if a proxy variable holds no URL. */
  for({ hostname }: URL): Dispatcher {
    if (LOOPBACK.test(hostname)) return this.direct;
    // Many proxies allow a tunnel only to port 443, so plain HTTP goes through without one.
    return (this.proxied ??= new EnvHttpProxyAgent({ factory: untimedPool, proxyTunnel: false }));
  }
}
