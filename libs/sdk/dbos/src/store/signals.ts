import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Log } from '@pawl/ports';
import type { Database } from './database.ts';
import { Session } from './session.ts';

/** A notification holds less than 8,000 bytes. */
const PIECES = /.{1,7900}/g;

/** A topic, and a body in base64. */
type Signal = [string, string];

/** Signals, which reach this process at once and the others through NOTIFY. An outage loses them. */
export class Signals {
  readonly session: Session;
  private readonly sender = randomUUID();
  private readonly listeners = new EventEmitter().setMaxListeners(0);
  private unsent: Signal[] = [];
  private sending = Promise.resolve();
  private heard = '';

  constructor(database: Database, log: Log) {
    this.session = new Session(database, log, (client) =>
      client.on('notification', ({ payload = '' }) => this.hear(payload)).query('LISTEN pawl'),
    );
  }

  listen(topic: string, listener: (body: Uint8Array) => void): () => void {
    this.listeners.on(topic, listener);
    return () => this.listeners.off(topic, listener);
  }

  publish(topic: string, body: Uint8Array = new Uint8Array()): void {
    this.listeners.emit(topic, body);
    const waiting = this.unsent.push([topic, Buffer.from(body).toString('base64')]);
    if (waiting === 1) this.sending = this.sending.then(() => this.send());
  }

  async close(): Promise<void> {
    await this.sending;
    await this.session.close();
  }

  /** One transaction's notifications arrive together and in order. Each says its place, and how many there are. */
  private async send(): Promise<void> {
    const pieces = JSON.stringify(this.unsent).match(PIECES) ?? [];
    this.unsent = [];
    const payloads = pieces.map((piece, index) => `${this.sender} ${index + 1} ${pieces.length} ${piece}`);
    await this.session.client
      ?.query("SELECT pg_notify('pawl', payload) FROM unnest($1::text[]) AS payload", [payloads])
      .catch(() => undefined);
  }

  private hear(payload: string): void {
    const [, sender, place, count, piece] = /^(\S+) (\d+) (\d+) (.*)$/.exec(payload) ?? [];
    if (piece === undefined || sender === this.sender) return;
    this.heard = place === '1' ? piece : this.heard + piece;
    if (place !== count) return;
    for (const [topic, body] of JSON.parse(this.heard) as Signal[])
      this.listeners.emit(topic, Buffer.from(body, 'base64'));
  }
}
