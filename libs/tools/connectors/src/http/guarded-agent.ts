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
  const lookupFor =
    (port: number): LookupFunction =>
    (host, _options, done) => {
      resolve(host)
        .then((found) => {
          const passed = found.filter(({ address }) => guard(host, address, port));
          if (passed.length === 0) throw blocked(host, port);
          return passed;
        })
        .then(
          (addresses) => done(null, addresses),
          (error: unknown) => done(error as Error, []),
        );
    };

  return new Agent({
    connect(options, done) {
      const { hostname, protocol } = options;
      const port = Number(options.port) || (protocol === 'https:' ? 443 : 80);
      // A socket looks up only names. With `autoSelectFamily`, it always asks for a list of addresses.
      if (isIP(hostname) && !guard(hostname, hostname, port)) done(blocked(hostname, port), null);
      else buildConnector({ lookup: lookupFor(port), autoSelectFamily: true })(options, done);
    },
  });
}

function blocked(host: string, port: number): ToolError {
  const message = `${host} is not a public address, and http.allow does not list it for port ${port}.`;
  return new ToolError('HTTP_BLOCKED', message);
}
