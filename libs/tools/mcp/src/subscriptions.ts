import { ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { Hint } from '@pawl/connectors';
import { Refusal } from './refusal.ts';
import type { Session, Unsubscribe } from './session.ts';

interface Entry {
  readonly listener: (hint: Hint) => void;
  /** The session that was last asked for notifications, and how to end them if it agreed. */
  asked?: { readonly session: Session; readonly answer: Promise<Unsubscribe | undefined> };
  notifiedBy?: Session;
}

const POLL_MS = 2000;
/** The codes for a resource that is not there, before revision 2026-07-28 and since. */
const NOT_FOUND: readonly unknown[] = [ProtocolErrorCode.ResourceNotFound, ProtocolErrorCode.InvalidParams];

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
    return session.request('resources/read', { uri }, signal).catch((error: unknown) => {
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
    if (!asked) return;
    const left = asked.answer
      .then((unsubscribe) => unsubscribe?.())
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

  /** Never rejects. If the server does not agree, the resource is polled, and the next read asks again. */
  private async requestNotifications(
    session: Session,
    uri: string,
    entry: Entry,
  ): Promise<Unsubscribe | undefined> {
    // Over HTTP, this could otherwise overtake the end of an earlier subscription.
    await this.leaving.get(uri);
    if (!session.capabilities.resources?.subscribe) return undefined;
    const forget = (): undefined => {
      if (entry.asked?.session === session) entry.asked = entry.notifiedBy = undefined;
    };
    const unsubscribe = await session.subscribe(uri, forget).catch(forget);
    if (unsubscribe && entry.asked?.session === session) entry.notifiedBy = session;
    return unsubscribe;
  }
}
