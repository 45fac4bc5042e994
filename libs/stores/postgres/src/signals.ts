import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Log, Signal, Signals } from '@pawl/ports';
import type { Database } from './database.ts';
import { Session } from './session.ts';

/** A notification holds less than 8,000 bytes. */
const PIECES = /.{1,7900}/g;

/** A topic, and a body in base64. */
type EncodedSignal = [string, string];

/** An emitter gives some names, such as `error`, a meaning of their own, and any name may be a topic. */
const eventOf = (topic: string): string => `topic:${topic}`;

/** Signals, which reach this process at once and the others through NOTIFY. An outage loses them. */
export class PostgresSignals implements Signals {
  readonly session: Session;
  private readonly sender = randomUUID();
  private readonly listeners = new EventEmitter().setMaxListeners(0);
  private unsent: EncodedSignal[] = [];
  private sending = Promise.resolve();
  private received = '';

  constructor(database: Database, log: Log) {
    this.session = new Session(database, log, (client) =>
      client.on('notification', ({ payload = '' }) => this.receive(payload)).query('LISTEN pawl'),
    );
  }

  listen(topic: string, listener: (body: Uint8Array) => void): () => void {
    this.listeners.on(eventOf(topic), listener);
    return () => this.listeners.off(eventOf(topic), listener);
  }

  dispatch(signals: readonly Signal[]): Promise<void> {
    for (const signal of signals) this.publish(signal);
    return Promise.resolve();
  }

  /** Signals that are published while a batch is on its way go out together, as the next batch. */
  publish({ topic, body = new Uint8Array() }: Signal): void {
    this.listeners.emit(eventOf(topic), body);
    const waiting = this.unsent.push([topic, Buffer.from(body).toString('base64')]);
    if (waiting === 1) this.sending = this.sending.then(() => this.send());
  }

  async close(): Promise<void> {
    await this.sending;
    await this.session.close();
  }

  /**
   * Cuts a batch into pieces that each fit a notification. The notifications of one transaction arrive together and in
   * order, so a receiver only needs each piece's number, and how many there are, to join them again.
   */
  private async send(): Promise<void> {
    const pieces = JSON.stringify(this.unsent).match(PIECES) ?? [];
    this.unsent = [];
    const payloads = pieces.map((piece, index) => `${this.sender} ${index + 1} ${pieces.length} ${piece}`);
    await this.session.client
      ?.query("SELECT pg_notify('pawl', payload) FROM unnest($1::text[]) AS payload", [payloads])
      .catch(() => undefined);
  }

  private receive(payload: string): void {
    const [, sender, place, count, piece] = /^(\S+) (\d+) (\d+) (.*)$/.exec(payload) ?? [];
    if (piece === undefined || sender === this.sender) return;
    this.received = place === '1' ? piece : this.received + piece;
    if (place !== count) return;
    for (const [topic, body] of JSON.parse(this.received) as EncodedSignal[])
      this.listeners.emit(eventOf(topic), Buffer.from(body, 'base64'));
  }
}
