import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Recorded {
  readonly path: string;
  readonly request: string;
  readonly status: number;
  response: string;
}

export interface Recorder {
  readonly origin: string;
  readonly exchanges: Recorded[];
  close(): void;
}

/** Passes requests on to a server on loopback, unchanged, and keeps each with its response. */
export async function startRecorder(upstream: string): Promise<Recorder> {
  const exchanges: Recorded[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    const body = await text(incoming);
    const onward = request(upstream + path, { method, headers, agent: false }, (answer) => {
      const recorded = { path, request: body, status: answer.statusCode, response: '' };
      exchanges.push(recorded);
      answer.setEncoding('utf8').on('data', (piece) => (recorded.response += piece));
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    onward.on('error', (error) => {
      exchanges.push({ path, request: body, status: 0, response: error.message });
      outgoing.destroy();
    });
    onward.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    exchanges,
    close: () => server.close().closeAllConnections(),
  };
}
