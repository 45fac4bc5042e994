import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Clock } from '@pawl/ports';
import type { ReaderMemory } from '@pawl/runtime';
import type { FastifyInstance } from 'fastify';
import { HTTP_LIMITS } from './limits.ts';
import { Semaphore } from './semaphore.ts';

/** A response that holds less is not worth dropping. */
export const SMALL_RESPONSE_BYTES = 64 * 1024;
/** So many readers load large parts of histories at once. Fast ones then finish without ever filling the limit. */
const TURNS = 2;
/** A slow reader keeps the others from their turns no longer than this. */
const TURN_MS = 500;

/**
 * The clients that a process owes large or streamed responses. One that stops reading is dropped after a while.
 * When together they hold too much, those that have waited longest to read on are dropped at once.
 */
export class Readers {
  readonly turns = new Semaphore(TURNS);
  private readonly all = new WeakMap<ServerResponse, Reader>();
  /** In the order in which they last took something. */
  private readonly holders = new Map<ServerResponse, number>();
  private heldBytes = 0;

  constructor(
    readonly clock: Clock,
    readonly limits: Record<'unreadBytes' | 'stallMs', number> = HTTP_LIMITS,
  ) {}

  /** Counts every large response that is sent in one piece, whatever its route. */
  watchResponses(server: FastifyInstance): void {
    server.addHook('onSend', (_request, reply, payload, done) => {
      const isLarge = typeof payload === 'string' && payload.length >= SMALL_RESPONSE_BYTES;
      // A socket would keep both the text and its bytes.
      const bytes = isLarge ? Buffer.from(payload) : undefined;
      if (bytes) this.of(reply.raw).hold(bytes.length);
      done(null, bytes ?? payload);
    });
  }

  of(response: ServerResponse): Reader {
    const reader = this.all.get(response) ?? new Reader(this, response);
    this.all.set(response, reader);
    return reader;
  }

  /** Notes what is held for a response now, and drops others until all of it fits. */
  account(response: ServerResponse, bytes: number): void {
    this.forget(response);
    if (bytes < SMALL_RESPONSE_BYTES || response.destroyed) return;
    for (const oldest of this.holders.keys()) {
      if (this.heldBytes + bytes <= this.limits.unreadBytes) break;
      this.forget(oldest);
      oldest.destroy();
    }
    this.holders.set(response, bytes);
    this.heldBytes += bytes;
  }

  forget(response: ServerResponse): void {
    this.heldBytes -= this.holders.get(response) ?? 0;
    this.holders.delete(response);
  }
}

/** The client of one response. */
export class Reader implements ReaderMemory {
  private readonly closed = new AbortController();
  private loadedBytes = 0;
  private endTurn?: () => void;

  constructor(
    private readonly readers: Readers,
    private readonly response: ServerResponse,
  ) {
    const close = (): void => {
      this.closed.abort();
      this.endTurn?.();
      readers.forget(response);
    };
    if (response.destroyed) close();
    response.once('close', close);
    // The socket's own timer sees progress within one large write.
    response.setTimeout(readers.limits.stallMs, () => {
      if (response.writableLength > 0) response.destroy();
    });
  }

  /** Aborts when the response has ended, or its client has hung up or was dropped. */
  get gone(): AbortSignal {
    return this.closed.signal;
  }

  async awaitTurn(): Promise<void> {
    if (this.endTurn) return;
    const release = await this.readers.turns.acquire(1, this.gone);
    const cancel = this.readers.clock.after(TURN_MS, () => this.endTurn?.());
    this.endTurn = () => {
      this.endTurn = undefined;
      cancel();
      release();
    };
  }

  hold(bytes: number): void {
    this.loadedBytes = bytes;
    this.readers.account(this.response, bytes);
    if (bytes === 0) this.endTurn?.();
  }

  /** Resolves when the client has room for more. Rejects if it has gone. */
  async write(text: string): Promise<void> {
    const { response, readers, gone } = this;
    gone.throwIfAborted();
    if (response.write(Buffer.from(text))) return;
    readers.account(response, this.loadedBytes + response.writableLength);
    await once(response, 'drain', { signal: gone });
    readers.account(response, this.loadedBytes);
  }
}
