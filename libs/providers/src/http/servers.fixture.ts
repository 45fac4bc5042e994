import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback for one test. `answer` gets each request with its whole body. */
export async function listen(answer, tls = undefined) {
  const requests = [];
  const handle = async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const seen = { method, url, headers, body: await buffer(incoming) };
    requests.push(seen);
    await answer(seen, outgoing);
  };
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, requests, origin: tls ? `https://localhost:${port}` : `http://127.0.0.1:${port}` };
}

export function sendJson(outgoing, status, json) {
  outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
}

/** Sends a request on to a URL on loopback, and gives the response. */
export async function forward(url, { method, headers, body }) {
  const { hostname } = new URL(url);
  if (hostname !== '127.0.0.1') throw new Error(`${hostname} is not a server of this test.`);
  const rest = Object.fromEntries(
    Object.entries(headers).filter(([name]) => !['host', 'content-length'].includes(name)),
  );
  const [answer] = await once(request(url, { method, headers: rest, agent: false }).end(body), 'response');
  return answer;
}

export function relay(answer, outgoing) {
  answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
}

/** A proxy that reaches only loopback. `seen` lists each forwarded URL and each tunnel's address. */
export async function startProxy(login = undefined) {
  const seen = [];
  const admits = (headers) => !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const { server, origin } = await listen(async (incoming, outgoing) => {
    if (!admits(incoming.headers)) return outgoing.writeHead(407).end();
    seen.push(incoming.url);
    relay(await forward(incoming.url, incoming), outgoing);
  });
  server.on('connect', ({ url, headers }, client) => {
    if (!admits(headers)) return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    seen.push(url);
    if (!/^(localhost|127\.0\.0\.1):/.test(url)) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const target = connect(Number(url.split(':').at(-1)), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      client.pipe(target).pipe(client);
    });
    for (const socket of [client, target]) socket.on('error', () => socket.destroy());
    onTestFinished(() => [client, target].forEach((socket) => socket.destroy()));
  });
  return { origin, seen };
}
