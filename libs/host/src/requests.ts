import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { TransientSet, type Clock } from '@pawl/ports';

declare module 'fastify' {
  interface FastifyInstance {
    readonly requests: Requests;
  }
}

/** The HTTP requests that a process is at work on, so that a stop can let them finish. */
export class Requests {
  private readonly open = new TransientSet<ServerResponse>();
  private readonly waits = new TransientSet<() => void>();
  private readonly cut = new AbortController();
  private waitsAreOver = false;

  constructor(
    server: Server,
    private readonly clock: Clock,
  ) {
    server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
      if (isResumable(request)) return;
      this.open.add(response);
      response.once('close', () => this.open.delete(response));
    });
  }

  /** Calls `end` when a request that waits for a run must be answered as things are. Gives a way to cancel that. */
  limitWait(end: () => void): () => void {
    if (this.waitsAreOver) end();
    this.waits.add(end);
    return () => this.waits.delete(end);
  }

  /** Resolves when the requests that are open now have been answered, or the grace period is over. */
  async finish(graceMs: number, waitMs: number): Promise<void> {
    const answered = this.open.values().map((response) => {
      if (!response.headersSent) response.setHeader('connection', 'close');
      return new Promise((resolve) => response.once('close', resolve));
    });
    if (graceMs === 0 || this.cut.signal.aborted) return;
    const cut = new Promise((resolve) => this.cut.signal.addEventListener('abort', resolve));
    const timers = [
      this.clock.after(waitMs, () => this.endWaits()),
      this.clock.after(graceMs, () => this.abandon()),
    ];
    await Promise.race([Promise.all(answered), cut]);
    for (const cancel of timers) cancel();
  }

  /** Ends the grace period. */
  abandon(): void {
    this.cut.abort();
  }

  private endWaits(): void {
    this.waitsAreOver = true;
    for (const end of this.waits.values()) end();
  }
}

/** An event stream has no end to wait for, and its client goes on at another replica. */
function isResumable({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && /\btext\/event-stream\b/i.test(headers.accept ?? '');
}
