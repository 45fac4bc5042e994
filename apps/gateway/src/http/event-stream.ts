import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { every, Unavailable } from '@pawl/ports';
import { BaseCore } from '@pawl/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '../access/authenticator.ts';
import { HTTP_LIMITS } from './limits.ts';
import { Readers } from './readers.ts';
import { userOf } from './request-guard.ts';

const KEEP_ALIVE_MS = 15_000;

export function wantsEventStream({ headers }: FastifyRequest): boolean {
  return /\btext\/event-stream\b/i.test(headers.accept ?? '');
}

/** What a protocol on top of server-sent events adds: its headers, and a short text that ends a whole stream. */
interface Framing {
  readonly headers?: Record<string, string>;
  readonly last?: string;
}

@Injectable()
export class EventStreams {
  private openStreams = 0;

  constructor(
    private readonly core: BaseCore,
    private readonly authenticator: Authenticator,
    private readonly readers: Readers,
  ) {}

  /**
   * Sends server-sent events, no faster than the client reads, until they end, the client hangs up or is dropped, or
   * its token no longer names the same user. With `idOf`, the client can resume.
   */
  async send<E>(
    reply: FastifyReply,
    events: (signal: AbortSignal) => AsyncIterable<E>,
    idOf?: (event: E) => number,
    { headers, last }: Framing = {},
  ): Promise<void> {
    if (this.openStreams >= HTTP_LIMITS.openStreams) {
      throw new Unavailable(
        `The gateway has ${HTTP_LIMITS.openStreams} streams open, which is its limit. Try again shortly.`,
      );
    }
    const { raw: response } = reply.hijack();
    const reader = this.readers.of(response);
    const stopKeepAlive = every(this.core.clock, KEEP_ALIVE_MS, () => void this.keepAlive(reply));
    this.openStreams++;
    try {
      // The subscription is made before the headers are sent, so a client that has them misses no event.
      const source = events(reader.gone);
      open(response, headers);
      // JSON holds no line break, so an event's text cannot end its message.
      for await (const event of source)
        await reader.write(`${idOf ? `id: ${idOf(event)}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    } catch (error) {
      if (!reader.gone.aborted) throw error;
    } finally {
      this.openStreams--;
      stopKeepAlive();
    }
    reader.end(last);
  }

  private async keepAlive({ request, raw: response }: FastifyReply): Promise<void> {
    // An event that is partly written waits for a drain, so a comment never lands inside one.
    if (!response.writableNeedDrain) response.write(': keep-alive\n\n');
    const user = await this.authenticator.identify(request).catch(() => undefined);
    if (!isDeepStrictEqual(user, userOf(request))) response.destroy();
  }
}

function open(response: ServerResponse, headers: Framing['headers']): void {
  response.writeHead(200, {
    ...headers,
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
}
