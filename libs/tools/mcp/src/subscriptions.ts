import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Hint } from '@pawl/connectors';
import { Refusal } from './refusal.ts';
import type { Session } from './session.ts';

interface Entry {
  readonly listener: (hint: Hint) => void;
  /** The session that was last asked for notifications, and whether it agreed. */
  asked?: { readonly session: Session; readonly answer: Promise<void> };
  notifiedBy?: Session;
}

const POLL_MS = 2000;
/** MCP's code for a resource that is not there, and the one that the SDK's servers give. */
const NOT_FOUND: readonly number[] = [-32002, ErrorCode.InvalidParams];

/** The URIs that are watched on one server. One that the server cannot notify about is polled. */
export class Subscriptions {
  private readonly entries = new Map<string, Entry>();
  private readonly leaving = new Map<string, Promise<unknown>>();
  private polls?: NodeJS.Timeout;

  add(uri: string, listener: Entry['listener']): void {
    this.entries.set(uri, { listener });
    this.polls ??= setInterval(() => this.poll(), POLL_MS).unref();
  }

  /** Gives nothing if there is no such resource. */
  async read(session: Session, uri: string, signal: AbortSignal): Promise<unknown> {
    const entry = this.entries.get(uri);
    if (entry && entry.notifiedBy !== session) {
      if (entry.asked?.session !== session)
        entry.asked = { session, answer: this.requestNotifications(session, uri, entry) };
      await entry.asked.answer;
    }
    return session
      .request({ method: 'resources/read', params: { uri } }, { signal })
      .catch((error: unknown) => {
        if (!(error instanceof Refusal && NOT_FOUND.includes(error.code))) throw error;
      });
  }

  remove(uri: string): void {
    const { asked } = this.entries.get(uri) ?? {};
    this.entries.delete(uri);
    if (this.entries.size === 0) {
      clearInterval(this.polls);
      this.polls = undefined;
    }
    if (!asked?.session.capabilities.resources?.subscribe) return;
    const left = asked.answer
      .then(() => asked.session.request({ method: 'resources/unsubscribe', params: { uri } }))
      // A session that is gone has no subscriptions.
      .catch(() => undefined)
      .finally(() => this.leaving.get(uri) === left && this.leaving.delete(uri));
    this.leaving.set(uri, left);
  }

  /** A notification may name a part of the resource that was subscribed to, which may or may not show in it. */
  updated(uri: string): void {
    for (const [watched, { listener }] of this.entries) {
      if (uri.startsWith(watched)) listener(uri === watched ? 'updated' : 'unsure');
    }
  }

  markAllUnsure(): void {
    for (const { listener } of this.entries.values()) listener('unsure');
  }

  private poll(): void {
    for (const { notifiedBy, listener } of this.entries.values())
      if (!notifiedBy?.canNotify) listener('unsure');
  }

  private async requestNotifications(session: Session, uri: string, entry: Entry): Promise<void> {
    // Over HTTP, this could otherwise overtake the end of an earlier subscription.
    await this.leaving.get(uri);
    if (!session.capabilities.resources?.subscribe) return;
    try {
      await session.request({ method: 'resources/subscribe', params: { uri } });
      entry.notifiedBy = session;
    } catch (error) {
      entry.asked = undefined;
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
