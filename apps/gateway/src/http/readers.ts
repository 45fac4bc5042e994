import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { every, type Clock } from '@pawl/ports';
import type { ReaderMemory } from '@pawl/runtime';
import type { FastifyInstance } from 'fastify';
import { HTTP_LIMITS } from './limits.ts';
import { Semaphore } from './semaphore.ts';

/** A response that holds less is not worth dropping. */
export const SMALL_RESPONSE_BYTES = 64 * 1024;
/** So many readers load large parts of histories at once. Fast ones then finish without ever filling the limit. */
const TURNS = 2;
const TURN_MS = 500;
/** While memory is short, a reader that keeps reading has its turn renewed, since the next would push it out. */
const MOST_RENEWALS = 20;
/** A client's progress shows each time that it has taken this much. */
const SLICE_BYTES = 256 * 1024;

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

  get isShortOfMemory(): boolean {
    return this.heldBytes > this.limits.unreadBytes / 4;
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
  /** The code that made the last text may still refer to it, also after it was sent. */
  private lastTextBytes = 0;
  private slicesBegun = 0;
  private hasHadTurn = false;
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

  /** One who has begun goes first, because it holds memory while it waits. */
  async awaitTurn(): Promise<void> {
    if (this.endTurn) return;
    const { readers, response } = this;
    const release = await readers.turns.acquire(1, this.gone, this.hasHadTurn);
    this.hasHadTurn = true;
    let [renewals, slicesBefore] = [0, this.slicesBegun];
    const stopRenewing = every(readers.clock, TURN_MS, () => {
      const isReading = this.slicesBegun > slicesBefore || !response.writableNeedDrain;
      slicesBefore = this.slicesBegun;
      if (!isReading || !readers.isShortOfMemory || renewals++ === MOST_RENEWALS) this.endTurn?.();
    });
    this.endTurn = () => {
      this.endTurn = undefined;
      stopRenewing();
      release();
    };
  }

  hold(bytes: number): void {
    this.loadedBytes = bytes;
    this.account();
    // A response that is about to end gives up its memory first, or the next reader would push another out.
    if (bytes === 0 && this.endTurn) this.readers.clock.after(0, () => this.endTurn?.());
  }

  /** Resolves when the client has room for more. Rejects if it has gone. */
  async write(text: string): Promise<void> {
    const { response, gone } = this;
    const bytes = Buffer.from(text);
    this.lastTextBytes = bytes.length;
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      gone.throwIfAborted();
      this.slicesBegun++;
      this.account();
      if (!response.write(bytes.subarray(at, at + SLICE_BYTES)))
        await once(response, 'drain', { signal: gone });
    }
  }

  /** Ends a response that was sent by `write`, with a short text. */
  end(text = ''): void {
    this.readers.forget(this.response);
    this.response.end(text);
  }

  private account(): void {
    this.readers.account(this.response, this.loadedBytes + this.lastTextBytes);
  }
}
