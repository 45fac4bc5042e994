import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { isJsonObject, messageOf, sameJson, wellFormed, type ProviderName } from '@pawl/kernel';
import { demand, type Format } from './format.ts';
import { anthropic } from './formats/anthropic.ts';
import { chat } from './formats/chat.ts';
import { gemini } from './formats/gemini.ts';
import { responses } from './formats/responses.ts';
import { checkAsProfile, PROFILES, writeAsProfile, type Profile, type ProfileName } from './profiles.ts';
import type { HttpReply, Reply, SeenRequest, TurnReply } from './script.ts';
import { MIDWAY, STREAMS, type StreamEvent } from './streams.ts';
import { checkPairing, ReasoningRecord } from './transcript-rules.ts';
import { completeTurn } from './turn.ts';

export interface FakeProviderOptions {
  /** When set, every request must carry it. */
  readonly apiKey?: string;
  /** Serves only Chat Completions, as this compatible server does. */
  readonly profile?: ProfileName;
  /** Answers each request that passed the checks. If it throws, the request is rejected with that message. */
  readonly reply: (request: SeenRequest) => Reply | Promise<Reply>;
}

export interface Rejection {
  readonly url: string;
  readonly status: number;
  readonly message: string;
}

export interface FakeProvider {
  /** OpenAI's serves both Responses and Chat Completions. */
  baseURL(provider: ProviderName): string;
  /** The requests that passed the checks, in order of arrival. */
  readonly requests: readonly SeenRequest[];
  readonly rejections: readonly Rejection[];
  /** How many connections clients have opened. */
  readonly connections: number;
  /** Also hangs up on requests that wait for their reply. */
  close(): Promise<void>;
}

interface Streamed extends Pick<TurnReply, 'midway'> {
  readonly events: readonly StreamEvent[];
}

const FORMATS = [anthropic, responses, chat, gemini];

/** Serves all four wire formats on a free loopback port, and rejects what the real servers are known to. */
export async function startFakeProvider(options: FakeProviderOptions): Promise<FakeProvider> {
  const { apiKey, reply } = options;
  const profile = options.profile && PROFILES[options.profile];
  const requests: SeenRequest[] = [];
  const rejections: Rejection[] = [];
  const reasoning = new ReasoningRecord();
  let connections = 0;

  async function answer(
    incoming: IncomingMessage,
    signal: AbortSignal,
  ): Promise<HttpReply | Streamed | undefined> {
    const { url = '', headers, method } = incoming;
    const format = FORMATS.find(({ path }) => method === 'POST' && path.test(url.replace(/\?.*/, '')));
    const reject = (status: number, message: string): HttpReply => {
      rejections.push({ url, status, message });
      return { status, body: (format ?? chat).error(status, message) };
    };
    if (!format || (profile && format !== chat)) return reject(404, 'No such route');
    if (apiKey !== undefined && format.keyOf(headers) !== apiKey) return reject(...format.denial);

    try {
      const request = await readRequest(format, profile, incoming, signal);
      reasoning.check(request);
      const serial = requests.push(request);
      const scripted = await reply(request);
      if ('hangUp' in scripted) return undefined;
      if ('status' in scripted) return { body: format.error(scripted.status, 'Scripted error'), ...scripted };
      const turn = completeTurn(scripted, format, serial);
      const streams = request.body.stream === true || url.includes(':streamGenerateContent?alt=sse');
      if (profile) {
        const plain = format.write({ ...turn, reasoning: undefined }, request);
        const { body, events } = writeAsProfile(profile, plain, turn.reasoning);
        return streams ? { events, midway: scripted.midway } : { status: 200, body };
      }
      reasoning.note(request, turn);
      const body = format.write(turn, request);
      return streams
        ? { events: STREAMS[format.name](body), midway: scripted.midway }
        : { status: 200, body };
    } catch (error) {
      return signal.aborted ? undefined : reject(400, messageOf(error));
    }
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
    const hangUp = new AbortController();
    outgoing.on('close', () => {
      if (!outgoing.writableEnded) hangUp.abort();
    });
    void answer(incoming, hangUp.signal).then((result) =>
      result && 'events' in result ? stream(outgoing, result) : send(outgoing, result),
    );
  });
  server.on('connection', () => (connections += 1));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    baseURL: (provider) => (provider === 'openai' ? `${origin}/v1` : origin),
    requests,
    rejections,
    get connections() {
      return connections;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function readRequest(
  format: Format,
  profile: Profile | undefined,
  incoming: IncomingMessage,
  signal: AbortSignal,
): Promise<SeenRequest> {
  const { url = '', headers } = incoming;
  const body = await json(incoming);
  demand(isJsonObject(body), 'The body must be a JSON object');
  demand(sameJson(body, wellFormed(body)), 'The body holds a lone surrogate');
  const conversation = format.read({ url, headers, body: profile ? checkAsProfile(profile, body) : body });
  checkPairing(conversation.messages);
  return { ...conversation, format: format.name, url, headers, body, signal };
}

function send(outgoing: ServerResponse, reply: HttpReply | undefined): void {
  if (!reply) {
    outgoing.destroy();
    return;
  }
  const { status, headers, body } = reply;
  outgoing.writeHead(status, { 'content-type': 'application/json', ...headers });
  outgoing.end(typeof body === 'string' ? body : JSON.stringify(body));
}

async function stream(outgoing: ServerResponse, { events, midway }: Streamed): Promise<void> {
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
  let unsent = '';
  for (const event of events) {
    if (typeof event === 'string' && event.startsWith(':')) unsent += `${event}\n\n`;
    else if (event !== MIDWAY) {
      const name =
        typeof event === 'object' && typeof event.type === 'string' ? `event: ${event.type}\n` : '';
      unsent += `${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
    } else if (midway) {
      outgoing.write(unsent);
      unsent = '';
      const [waited] = await Promise.allSettled([midway()]);
      if (waited.status === 'rejected') {
        // Node sends what was written at the end of this tick.
        await setImmediate();
        outgoing.socket?.end();
        return;
      }
    }
  }
  outgoing.end(unsent);
}
