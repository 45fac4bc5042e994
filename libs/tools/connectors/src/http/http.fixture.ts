import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { callContext } from '../call.fixture.ts';
import { createToolbox } from '../toolbox.ts';
import { HTTP_LIMITS, httpConnector } from './connector.ts';

/** A loopback server that records its requests. */
export async function serve(respond = (response) => response.end('ok')) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    respond(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

export const redirect = (status, location) => (response) => response.writeHead(status, { location }).end();

export const toLoopback = async () => [{ address: '127.0.0.1', family: 4 }];

/** Calls `http:request`. Every name resolves to loopback, so no test can reach another machine. */
export function request(args, { allow = ['127.0.0.1'], resolve = toLoopback, limits, ...context } = {}) {
  const connector = httpConnector({ allow }, resolve, { ...HTTP_LIMITS, ...limits });
  return createToolbox([connector]).call('http:request', args, callContext(context));
}
