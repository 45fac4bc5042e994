import type { McpServerSettings } from '@pawl/config';
import type { ServerSecrets } from './server-secrets.ts';
import { Session, type SessionEvents } from './session.ts';
import { transportFactory, type TransportFactory } from './transports.ts';

/** However many calls want a server that keeps failing, it is started or dialled no more often than this. */
const LEAST_INTERVAL_MS = 250;

/** Has one session with a server that takes requests, and opens another when one is wanted after that has ended. */
export class Connection {
  private current?: { readonly opened: Promise<Session>; readonly at: number };
  /** Also those that have ended, and are finishing their last requests. */
  private readonly sessions = new Set<Session>();
  private readonly createTransport: TransportFactory;
  private lost = false;
  private closed = false;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly vault: ServerSecrets,
    private readonly events: SessionEvents,
  ) {
    this.createTransport = transportFactory(settings, vault);
  }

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
    await Promise.all([...this.sessions].map((session) => session.close()));
  }

  private open(): NonNullable<Connection['current']> {
    let wasOpen = false;
    const ended = (): void => {
      this.lost = true;
      // If the session never opened, its caller gets the error and retries, so no event is needed.
      if (wasOpen && !this.closed) this.events.ended();
    };
    const { settings, vault, createTransport, events, sessions } = this;
    const session: Session = new Session(settings, vault, createTransport, { ...events, ended }, () =>
      sessions.delete(session),
    );
    sessions.add(session);
    const opened = session.open().then(() => {
      wasOpen = true;
      return session;
    });
    return { opened, at: performance.now() };
  }
}
