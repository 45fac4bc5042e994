import { PawlError } from '@pawl/kernel';

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

interface Credentials {
  readonly username?: string;
  readonly password?: string;
}

/** Where Redis is. `shown` is the hosts and ports, without credentials. */
export type Address = { readonly shown: string; readonly isTls: boolean } & (
  | { readonly topology: 'standalone'; readonly url: string }
  | { readonly topology: 'cluster'; readonly nodes: Endpoint[]; readonly credentials: Credentials }
  | {
      readonly topology: 'sentinel';
      readonly nodes: Endpoint[];
      readonly credentials: Credentials;
      readonly primaryName: string;
      readonly db: number;
      readonly sentinelCredentials: Credentials;
    }
);

const FORMS = {
  standalone: 'redis://user:password@host:6379',
  cluster: 'redis+cluster://user:password@host1:6379,host2:6379',
  sentinel: 'redis+sentinel://user:password@host1:26379,host2:26379/primary-name',
};

const SEVERAL = /^redis(s?)\+(cluster|sentinel):\/\/(?:([^/?#]*)@)?([^/?#@]*)([^@]*)$/;
const ENDPOINT = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d{1,5})$/i;
const SENTINEL_PARAMETERS = ['sentinelUsername', 'sentinelPassword'];

/** Throws `INVALID_CONFIG`, with none of the URL in it. */
export function readAddress(url: string): Address {
  const topology = (['cluster', 'sentinel'] as const).find((name) => url.split(':')[0]?.endsWith(`+${name}`));
  try {
    const address = topology ? readSeveral(url) : readStandalone(url);
    if (address) return address;
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
  }
  throw new PawlError(
    'INVALID_CONFIG',
    `The Redis URL must look like ${FORMS[topology ?? 'standalone']}, or begin with rediss for TLS. ` +
      `${topology ? 'Give each host its port. ' : ''}Percent-encode any / ? # or % in the password.`,
  );
}

/** A password with a bare `/`, `?` or `#` in it would be read as the host, and so be shown. */
function readStandalone(url: string): Address | undefined {
  const parsed = URL.parse(url);
  if (!parsed?.host || !/^rediss?:$/.test(parsed.protocol)) return undefined;
  if (`${parsed.pathname}${parsed.search}${parsed.hash}`.includes('@')) return undefined;
  credentialsIn(`${parsed.username}:${parsed.password}`);
  return { topology: 'standalone', url, shown: parsed.host, isTls: parsed.protocol === 'rediss:' };
}

/** The URL standard knows only one host, so the list is read here. */
function readSeveral(url: string): Address | undefined {
  const [, tls, topology, userInfo = '', shown = '', rest = ''] = SEVERAL.exec(url) ?? [];
  const nodes = shown.split(',').map(readEndpoint);
  if (!nodes.every((node) => node !== undefined)) return undefined;
  const common = { shown, isTls: tls === 's', nodes, credentials: credentialsIn(userInfo) };
  if (topology === 'cluster') return /^\/?$/.test(rest) ? { ...common, topology } : undefined;

  const [, name, db = '0', query = ''] = /^\/([^/?#]+)(?:\/(\d+))?(?:\?([^#]*))?$/.exec(rest) ?? [];
  // A plus sign is part of a password, and not a space.
  const parameters = new URLSearchParams(query.replaceAll('+', '%2B'));
  if (name === undefined || [...parameters.keys()].some((key) => !SENTINEL_PARAMETERS.includes(key)))
    return undefined;
  const [username, password] = SENTINEL_PARAMETERS.map((key) => parameters.get(key) ?? undefined);
  return {
    ...common,
    topology: 'sentinel',
    primaryName: decodeURIComponent(name),
    db: Number(db),
    sentinelCredentials: { username, password },
  };
}

function readEndpoint(text: string): Endpoint | undefined {
  const [, name, ipv6, digits] = ENDPOINT.exec(text) ?? [];
  const [host, port] = [name ?? ipv6, Number(digits)];
  return host !== undefined && port >= 1 && port <= 65_535 ? { host, port } : undefined;
}

/** Throws a `URIError` for a bare `%`. */
function credentialsIn(userInfo: string): Credentials {
  const [user = '', ...password] = userInfo.split(':');
  const decoded = (text: string): string | undefined => (text === '' ? undefined : decodeURIComponent(text));
  return { username: decoded(user), password: decoded(password.join(':')) };
}
