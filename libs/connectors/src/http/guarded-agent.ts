import type { LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector } from 'undici';
import { ToolError } from '../define.ts';
import type { Guard } from './guard.ts';

export type Resolve = (host: string) => Promise<LookupAddress[]>;

/**
 * Connects only where the guard lets it. The check is inside the socket's own look-up, so a name
 * cannot resolve to one address for the check and to another for the connection.
 */
export function guardedAgent(guard: Guard, resolve: Resolve): Agent {
  const lookup: LookupFunction = (host, _options, done) => {
    resolve(host)
      .then((found) => {
        const passed = found.filter(({ address }) => guard(host, address));
        if (passed.length === 0) throw blocked(host);
        return passed;
      })
      .then(
        (addresses) => done(null, addresses),
        (error: unknown) => done(error as Error, []),
      );
  };
  // With `autoSelectFamily`, a socket always asks for a list of addresses.
  const connect = buildConnector({ lookup, autoSelectFamily: true });

  return new Agent({
    connect(options, done) {
      // A socket looks up only names.
      const { hostname } = options;
      if (isIP(hostname) && !guard(hostname, hostname)) done(blocked(hostname), null);
      else connect(options, done);
    },
  });
}

function blocked(host: string): ToolError {
  return new ToolError('HTTP_BLOCKED', `${host} is not a public address, and http.allow does not list it.`);
}
