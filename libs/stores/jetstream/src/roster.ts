import { createInbox } from '@nats-io/transport-node';
import { messageOf } from '@pawl/kernel';
import { every, systemClock, type Log, type Roster } from '@pawl/ports';
import type { Connection } from './connection.ts';
import { ROSTER, ROSTER_ENTRY_MS, rosterSubject, signalSubject } from './streams.ts';
import { walk } from './walk.ts';

const RENEWAL_MS = ROSTER_ENTRY_MS / 4;

const probeSubject = (id: string): string => signalSubject(`probe.${id}`);

/**
 * A stream says who has joined, and a subscription shows who is still there. NATS drops a subscription with its
 * connection, and then answers a probe with "no responders" itself, so a live process need not do anything.
 */
export class JetStreamRoster implements Roster {
  constructor(
    private readonly connection: Connection,
    private readonly log: Log,
  ) {}

  async join(id: string, entry: Uint8Array, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const probes = this.connection
      .established()
      .nats.subscribe(probeSubject(id), { callback: () => undefined });
    const stopRenewing = every(systemClock, RENEWAL_MS, () => void this.store(id, entry));
    signal.addEventListener('abort', () => {
      stopRenewing();
      probes.unsubscribe();
    });
    await this.store(id, entry);
  }

  async list(): Promise<Uint8Array[]> {
    const { nats } = this.connection.established();
    const inbox = createInbox();
    const entriesByReply = new Map<string, Uint8Array>();
    // No process answers a probe, so any reply is the server's word that nobody listens.
    const replies = nats.subscribe(`${inbox}.*`, {
      callback(error, reply) {
        if (!error) entriesByReply.delete(reply.subject);
      },
    });
    try {
      // The server handles a connection's messages in order. The walk ends with one more request, and by the time
      // that is answered, every probe that found nobody has had its reply.
      for await (const { subject, data } of walk(this.connection, ROSTER)) {
        const id = subject.slice(rosterSubject('').length);
        entriesByReply.set(`${inbox}.${id}`, data);
        nats.publish(probeSubject(id), undefined, { reply: `${inbox}.${id}` });
      }
      return [...entriesByReply.values()];
    } finally {
      replies.unsubscribe();
    }
  }

  private async store(id: string, entry: Uint8Array): Promise<void> {
    try {
      await this.connection.use(({ js }) => js.publish(rosterSubject(id), entry));
    } catch (error) {
      this.log.warn({ error: messageOf(error) }, "This process's entry on the roster could not be stored.");
    }
  }
}
