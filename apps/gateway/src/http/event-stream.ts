import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { every, type Clock } from '@pawl/broker';
import type { HistoryEvent } from '@pawl/kernel';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { whileConnected } from './patience.ts';

const KEEP_ALIVE_MS = 15_000;

export function wantsEventStream({ headers }: FastifyRequest): boolean {
  return /\btext\/event-stream\b/i.test(headers.accept ?? '');
}

/** Sends server-sent events, no faster than the client reads, until they end or the client hangs up. */
export async function sendEventStream(
  { reply, clock }: { reply: FastifyReply; clock: Clock },
  events: (signal: AbortSignal) => AsyncIterable<HistoryEvent>,
): Promise<void> {
  const { raw: response } = reply.hijack();
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
  const stopKeepAlive = every(clock, KEEP_ALIVE_MS, () => {
    if (!response.writableNeedDrain) response.write(': keep-alive\n\n');
  });
  try {
    await whileConnected(reply, (hungUp) => write(events(hungUp), response, hungUp));
  } finally {
    stopKeepAlive();
  }
  response.end();
}

async function write(
  events: AsyncIterable<HistoryEvent>,
  response: ServerResponse,
  hungUp: AbortSignal,
): Promise<void> {
  for await (const event of events) {
    if (hungUp.aborted) return;
    // JSON holds no line break, so an event's text cannot end its message.
    const hasRoom = response.write(`id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`);
    if (!hasRoom) await once(response, 'drain', { signal: hungUp }).catch(() => undefined);
  }
}
