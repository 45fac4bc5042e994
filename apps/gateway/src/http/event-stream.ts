import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { every } from '@pawl/ports';
import { BaseCore } from '@pawl/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '../access/authenticator.ts';
import { userOf } from './request-guard.ts';
import { whileConnected } from './waits.ts';

const KEEP_ALIVE_MS = 15_000;

export function wantsEventStream({ headers }: FastifyRequest): boolean {
  return /\btext\/event-stream\b/i.test(headers.accept ?? '');
}

@Injectable()
export class EventStreams {
  constructor(
    private readonly core: BaseCore,
    private readonly authenticator: Authenticator,
  ) {}

  /**
   * Sends server-sent events, no faster than the client reads, until they end, the client hangs up, or its token
   * no longer names the same user. With `idOf`, the client can resume.
   */
  async send<E>(
    reply: FastifyReply,
    events: (signal: AbortSignal) => AsyncIterable<E>,
    idOf?: (event: E) => number,
  ): Promise<void> {
    const { raw: response } = reply.hijack();
    const stopKeepAlive = every(this.core.clock, KEEP_ALIVE_MS, () => void this.keepAlive(reply));
    try {
      await whileConnected(reply, (hungUp) => {
        // The subscription is made before the headers are sent, so a client that has them misses no event.
        const source = events(hungUp);
        open(response);
        return write(source, idOf, response, hungUp);
      });
    } finally {
      stopKeepAlive();
    }
    response.end();
  }

  private async keepAlive({ request, raw: response }: FastifyReply): Promise<void> {
    if (!response.writableNeedDrain) response.write(': keep-alive\n\n');
    const user = await this.authenticator.identify(request).catch(() => undefined);
    if (!isDeepStrictEqual(user, userOf(request))) response.destroy();
  }
}

function open(response: ServerResponse): void {
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
}

async function write<E>(
  events: AsyncIterable<E>,
  idOf: ((event: E) => number) | undefined,
  response: ServerResponse,
  hungUp: AbortSignal,
): Promise<void> {
  try {
    for await (const event of events) {
      hungUp.throwIfAborted();
      // JSON holds no line break, so an event's text cannot end its message.
      const hasRoom = response.write(
        `${idOf ? `id: ${idOf(event)}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      );
      if (!hasRoom) await once(response, 'drain', { signal: hungUp });
    }
  } catch (error) {
    if (!hungUp.aborted) throw error;
  }
}
