import type { JetStreamManager } from '@nats-io/jetstream';
import { systemClock, type Clock } from '@pawl/ports';
import { JOURNAL } from './streams.ts';

/**
 * The time on the server that leads the journal. Every process decides by it, so their own clocks need not agree.
 * It is this machine's clock, moved by as little as the server's answers require.
 */
export class ServerClock implements Clock {
  /** How far the server is ahead of this machine. */
  offsetMs = 0;

  now(): number {
    return systemClock.now() + this.offsetMs;
  }

  after(ms: number, callback: () => void): () => void {
    return systemClock.after(ms, callback);
  }

  /** The server read its clock at some moment between the question and the answer. */
  async synchronize({ streams }: JetStreamManager): Promise<void> {
    const askedAt = systemClock.now();
    const { ts } = await streams.info(JOURNAL);
    const serverTime = Date.parse(ts ?? '');
    const [least, most] = [serverTime - systemClock.now(), serverTime - askedAt];
    this.offsetMs = Math.min(Math.max(this.offsetMs, least), most);
  }
}
