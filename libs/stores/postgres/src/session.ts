import { messageOf } from '@pawl/kernel';
import { sleep, systemClock, type Log } from '@pawl/ports';
import type pg from 'pg';
import type { Database } from './database.ts';

const RECONNECT_MS = 250;

/** One connection that holds something, such as a lock or a subscription, and reconnects and calls `setUp` again when it breaks. */
export class Session {
  /** Absent while it is broken. */
  client?: pg.Client;
  private readonly closing = new AbortController();

  constructor(
    private readonly database: Database,
    private readonly log: Log,
    private readonly setUp: (client: pg.Client) => Promise<unknown>,
  ) {}

  async open(): Promise<void> {
    const client = this.database.newClient().on('error', () => undefined);
    try {
      await client.connect();
      await this.setUp(client);
      this.closing.signal.throwIfAborted();
    } catch (error) {
      await client.end();
      throw error;
    }
    this.client = client.once('end', () => void this.reopen());
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.client?.end();
  }

  private async reopen(): Promise<void> {
    const { signal } = this.closing;
    this.client = undefined;
    for (let attempt = 1; !signal.aborted; attempt++) {
      try {
        await this.open();
        return;
      } catch (error) {
        if (attempt === 1) this.log.warn({ error: messageOf(error) }, 'Lost PostgreSQL. Reconnecting.');
        await sleep(systemClock, RECONNECT_MS, signal);
      }
    }
  }
}
