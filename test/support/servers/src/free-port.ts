import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

/** Below the ports that Linux and macOS hand out by themselves. */
const LASTING = [10_000, 32_768] as const;
const promised = new Set<number>();

/** A loopback port that was free a moment ago. */
export function freePort(): Promise<number> {
  return probe(0);
}

/** A free port that the system will not give to another socket while its server is down. */
export async function lastingPort(): Promise<number> {
  const port = randomInt(...LASTING);
  if (promised.has(port)) return lastingPort();
  promised.add(port);
  return probe(port).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    return lastingPort();
  });
}

async function probe(wanted: number): Promise<number> {
  const listener = createServer().listen(wanted, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}
