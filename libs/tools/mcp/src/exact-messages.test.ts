import { describe, expect, test } from 'vitest';
import { serve } from '../../connectors/src/http/http.fixture.ts';
import { connectTo } from './client.fixture.ts';

/** Written as text, because no JavaScript server can hold these numbers. */
const RESULTS = {
  initialize:
    '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}',
  'tools/list':
    '{"tools":[{"name":"order","inputSchema":{"type":"object","properties":{"n":{"maximum":9223372036854775807}}}}]}',
  'tools/call': '{"content":[],"structuredContent":{"id":9007199254740993,"total":1.50,"to":"Zoë"}}',
};

const CHILD = `
  const results = ${JSON.stringify(RESULTS)};
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + results[method] + '}');
  });`;

async function overHttp(type, frame) {
  const { url, requests } = await serve((response) => {
    const { id, method } = JSON.parse(requests.at(-1).body || '{}');
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    if (!RESULTS[method]) return response.writeHead(400).end();
    const message = `{"jsonrpc":"2.0","id":${id},\n"result":${RESULTS[method]}}`;
    response.writeHead(200, { 'content-type': type }).end(frame(message));
  });
  return { url };
}

describe.each([
  ['standard output', () => ({ command: process.execPath, args: ['-e', CHILD] })],
  ['a JSON response', () => overHttp('application/json', (message) => message)],
  [
    'an event stream',
    () => overHttp('text/event-stream', (message) => `data: ${message.replace('\n', '\r\ndata: ')}\r\n\r\n`),
  ],
])('over %s', (_, start) => {
  test("a result's long number keeps its digits, and a schema's bound stays a number", async () => {
    const { server, call } = connectTo(await start());
    expect(await call('order')).toEqual({
      ok: true,
      value: { id: '9007199254740993', total: 1.5, to: 'Zoë' },
    });
    expect((await server.describe()).value.capabilities[0].schema.properties.n).toEqual({ maximum: 2 ** 63 });
  });
});
