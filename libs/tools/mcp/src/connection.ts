import type { McpServerSettings } from '@pawl/config';
import type { ServerSecrets } from './server-secrets.ts';
import { Session, type SessionEvents } from './session.ts';

/** However many calls want a server that keeps failing, it is started or dialled no more often than this. */
const LEAST_INTERVAL_MS = 250;

/** Has at most one session with a server, and opens another when one is wanted after the last has closed. */
export class Connection {
  private current?: { readonly session: Session; readonly opened: Promise<Session>; readonly at: number };
  private lost = false;
  private closed = false;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly vault: ServerSecrets,
    private readonly events: SessionEvents,
  ) {}

  session(): Promise<Session> {
    if (this.closed) return Promise.reject(new Error('This worker is stopping.'));
    if (!this.current || (this.lost && performance.now() - this.current.at >= LEAST_INTERVAL_MS)) {
      this.lost = false;
      this.current = this.open();
    }
    return this.current.opened;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.current?.session.close();
  }

  private open(): NonNullable<Connection['current']> {
    let wasOpen = false;
    const session = new Session(this.settings, this.vault, {
      ...this.events,
      closed: () => {
        this.lost = true;
        // If the session never opened, its caller gets the error and retries, so no event is needed.
        if (wasOpen && !this.closed) this.events.closed();
      },
    });
    const opened = session.open().then(() => {
      wasOpen = true;
      return session;
    });
    return { session, opened, at: performance.now() };
  }
}
