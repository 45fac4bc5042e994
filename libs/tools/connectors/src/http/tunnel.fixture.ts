import { once } from 'node:events';
import { connect } from 'node:net';
import tls from 'node:tls';
import { onTestFinished, vi } from 'vitest';
import { listen } from '../../../../providers/src/http/servers.fixture.ts';

/** Gives the HTTPS origin, on `localhost`, of a plain server on loopback. */
export async function behindTls(url, certificate) {
  const server = tls.createServer(certificate, (client) => join(client, new URL(url).port));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `https://localhost:${server.address().port}`;
}

/**
 * Sets `https_proxy` to a proxy that leads every tunnel to one server on loopback, whose certificate then counts
 * for any name. `tunnels` lists the addresses that were asked for, and `refusal` is a status to answer with instead.
 */
export async function useTunnelTo(origin) {
  const proxy = { tunnels: [], refusal: undefined };
  const { server, origin: address } = await listen(() => undefined);
  server.on('connect', ({ url, headers }, client) => {
    const refusal = headers['proxy-authorization'] === `Basic ${btoa('ana:hunter2')}` ? proxy.refusal : 407;
    if (refusal) return client.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
    proxy.tunnels.push(url);
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    join(client, new URL(origin).port);
  });
  const anyName = vi.spyOn(tls, 'checkServerIdentity').mockReturnValue(undefined);
  vi.stubEnv('https_proxy', address.replace('//', '//ana:hunter2@')).stubEnv('no_proxy', 'other.test');
  onTestFinished(() => (anyName.mockRestore(), void vi.unstubAllEnvs()));
  return proxy;
}

function join(client, port) {
  const ends = [client, connect(Number(port), '127.0.0.1')];
  const cut = () => ends.forEach((end) => end.destroy());
  client.pipe(ends[1]).pipe(client);
  for (const end of ends) end.on('error', cut);
  onTestFinished(cut);
}
