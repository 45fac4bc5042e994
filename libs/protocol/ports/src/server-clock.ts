import { every, systemClock, type Clock } from './clock.ts';

const SYNCHRONIZE_MS = 10_000;

/** Asks a server for its time, in milliseconds since the epoch. */
export type ReadServerTime = () => Promise<number>;

/**
 * The time on the server that keeps the journal. Every process decides by it, so their own clocks need not agree.
 * It is this machine's clock, moved by as little as the server's answers require.
 */
export class ServerClock implements Clock {
  /** How far the server is ahead of this machine. */
  offsetMs = 0;

  now(): number {
    return systemClock.now() + this.offsetMs;
  }

  idleMs(): number {
    return systemClock.idleMs();
  }

  after(ms: number, callback: () => void): () => void {
    return systemClock.after(ms, callback);
  }

  /** The server read its clock at some moment between the question and the answer. */
  async synchronize(readServerTime: ReadServerTime): Promise<void> {
    const askedAt = systemClock.now();
    const serverTime = await readServerTime();
    const [least, most] = [serverTime - systemClock.now(), serverTime - askedAt];
    this.offsetMs = Math.min(Math.max(this.offsetMs, least), most);
  }

  /** Synchronizes at intervals until the signal aborts. During an outage the clock keeps its last offset. */
  keepSynchronized(readServerTime: ReadServerTime, signal: AbortSignal): void {
    if (signal.aborted) return;
    const synchronize = (): void => void this.synchronize(readServerTime).catch(() => undefined);
    signal.addEventListener('abort', every(systemClock, SYNCHRONIZE_MS, synchronize));
  }
}
