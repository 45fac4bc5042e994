import { BlockList, isIP } from 'node:net';
import { PawlError } from '@pawl/kernel';
import { readVariable, type Environment } from '@pawl/secrets';
import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';

const TUNNEL_TIMEOUT_MS = 30_000;

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for an origin. Its URL may hold a password. */
export function proxyFor(origin: string, env: Environment): URL | undefined {
  const read = (name: string): string | undefined =>
    readVariable(env, name.toLowerCase()) ?? readVariable(env, name);
  const variable = origin.startsWith('https:') && read('HTTPS_PROXY') ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = read(variable);
  if (value === undefined) return undefined;
  const url = new URL(origin);
  const exceptions = (read('NO_PROXY') ?? '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => entry !== '' && covers(entry, url))) return undefined;

  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return proxy;
  throw new PawlError('INVALID_CONFIG', `${variable} must be an http:// or https:// URL.`);
}

/** An entry is `*`, a range of addresses, or an address or domain with an optional port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return isInRange(host, entry);
  const [, name = '', entryPort] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (entryPort !== undefined && entryPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  return hostname === name || (isIP(host) === 0 && hostname.endsWith(`.${name}`));
}

function isInRange(address: string, range: string): boolean {
  const [network = '', bits = ''] = range.split('/');
  const version = isIP(address);
  if (version === 0 || isIP(network) !== version) return false;
  if (!/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const ranges = new BlockList();
  ranges.addSubnet(network, Number(bits), family);
  return ranges.check(address, family);
}

/** Gives one dispatcher for each proxy, and one for direct requests, all made with these options. */
export function createDispatchers(options: Agent.Options): (proxy: URL | undefined) => Dispatcher {
  const direct = new Agent(options);
  const proxied = new Map<string, Dispatcher>();
  return (proxy) => {
    if (!proxy) return direct;
    const dispatcher =
      proxied.get(proxy.href) ??
      new ProxyAgent({
        ...options,
        uri: proxy.href,
        // Many proxies open a tunnel only to port 443, so plain HTTP is forwarded instead.
        proxyTunnel: false,
        clientFactory: (origin, given) => new Pool(origin, { ...given, headersTimeout: TUNNEL_TIMEOUT_MS }),
      });
    proxied.set(proxy.href, dispatcher);
    return dispatcher;
  };
}
