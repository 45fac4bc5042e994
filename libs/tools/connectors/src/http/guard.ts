import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { PawlError } from '@pawl/kernel';
import ipaddr from 'ipaddr.js';

/** Whether a request for `host` may connect to this port of `address`, which that host resolved to. */
export type Guard = (host: string, address: string, port: number) => boolean;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const HIGHEST_PORT = 65_535;
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
/** How a network with only IPv6 reaches IPv4: the last four bytes are the address. */
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Passes public addresses, and the hosts, addresses and CIDR ranges in `allow`, each on its port or on any. */
export function createGuard(allow: readonly string[]): Guard {
  const rules = allow.map(parseRule);
  return (host, text, port) => {
    const address = ipaddr.process(text);
    return isPublic(address) || rules.some((rule) => rule(host, address, port));
  };
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast';
  if (address.match(NAT64)) return isPublic(ipaddr.fromByteArray(address.toByteArray().slice(-4)));
  return address.match(GLOBAL_UNICAST) && address.range() === 'unicast';
}

function parseRule(entry: string): (host: string, address: Address, port: number) => boolean {
  // An IPv6 address has colons of its own, so it takes a port only in brackets.
  const [, bracketed, plain, only] = /^(?:\[(.+)\]|([^:]+)):([1-9]\d*)$/.exec(entry) ?? [];
  const matches = parseHost(bracketed ?? plain ?? entry);
  if (!matches || Number(only) > HIGHEST_PORT) {
    throw new PawlError(
      'INVALID_CONFIG',
      `http.allow has "${entry}". Write a host name, an address or a CIDR range, with no scheme or wildcard. A port may follow, as in wiki.internal:8080 or [::1]:8080.`,
    );
  }
  return (host, address, port) => (only === undefined || Number(only) === port) && matches(host, address);
}

function parseHost(text: string): ((host: string, address: Address) => boolean) | undefined {
  const range = parseRange(text);
  if (range) return (_, address) => address.kind() === range[0].kind() && address.match(range);

  const name = canonical(text);
  const isName = /^[\p{L}\p{N}_.-]+$/u.test(text) && name !== '' && !isIP(name);
  return isName ? (host) => canonical(host) === name : undefined;
}

function parseRange(entry: string): [Address, number] | undefined {
  if (isIP(entry)) {
    const address = ipaddr.process(entry);
    return [address, address.toByteArray().length * 8];
  }
  // ipaddr.js alone would read "10/8" as 0.0.0.10/8.
  const [network = ''] = entry.split('/');
  return isIP(network) && ipaddr.isValidCIDR(entry) ? ipaddr.parseCIDR(entry) : undefined;
}

function canonical(host: string): string {
  return domainToASCII(host).replace(/\.$/, '');
}
