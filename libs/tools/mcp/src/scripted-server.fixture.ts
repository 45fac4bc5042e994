import { serve } from '../../connectors/src/http/http.fixture.ts';

export const LOOK = { name: 'look', inputSchema: { type: 'object' } };

/**
 * An HTTP server of revision 2025-06-18 that can break the rules, as no SDK's would. A handler is a result, or
 * a function of `{ message, reply, response, request }`. The handlers may be changed while it runs.
 */
export async function scriptedServer(overrides = {}, { sessions = true } = {}) {
  const handlers = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {}, resources: {} },
      serverInfo: { name: 'desk', version: '1' },
    },
    'tools/list': { tools: [LOOK] },
    'tools/call': { content: [{ type: 'text', text: 'found' }] },
    ping: {},
    ...overrides,
  };
  const methods = [];
  const { url, requests } = await serve((response, request) => {
    const message = JSON.parse(requests.at(-1).body || '{}');
    const headers = { 'content-type': 'application/json', ...(sessions && { 'mcp-session-id': 's' }) };
    const reply = (rest, status = 200) =>
      response.writeHead(status, headers).end(JSON.stringify({ jsonrpc: '2.0', id: message.id, ...rest }));
    if (handlers.before?.({ request, response })) return;
    methods.push(message.method);
    if (message.id === undefined) return response.writeHead(message.method ? 202 : 405).end();
    const handler = handlers[message.method];
    if (typeof handler === 'function') return handler({ message, reply, response, request });
    reply(
      handler === undefined ? { error: { code: -32601, message: 'No such method.' } } : { result: handler },
    );
  });
  const count = (method) => methods.filter((each) => each === method).length;
  return { url, handlers, requests, count };
}

export const status =
  (code, headers = {}) =>
  ({ response }) =>
    response.writeHead(code, headers).end();
