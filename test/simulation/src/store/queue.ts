import type { Backlog } from '@pawl/ports';
import type { Faults } from '../engine/faults.ts';

export interface Message {
  readonly sequence: number;
  readonly at: number;
  readonly key: string;
  readonly body: Uint8Array;
  /** Where a caller sent it. */
  readonly subject?: string;
  deliveries: number;
  /** Set while it is on loan or waits out a delay. */
  cancelReturn?: () => void;
}

/** One delivery of a message. */
export interface Loan {
  readonly message: Message;
  readonly deliveries: number;
}

interface Taker {
  readonly max: number;
  give(loans: Loan[]): void;
}

/** A JetStream work queue that holds one message for each key, and remembers no key once its message is gone. */
export class Queue {
  /** Oldest first. */
  readonly messages = new Map<string, Message>();
  private readonly takers = new Set<Taker>();
  private sequence = 0;

  constructor(private readonly faults: Faults) {}

  /** Gives nothing if the key is taken. */
  add(key: string, body: Uint8Array, subject?: string): Message | undefined {
    if (this.messages.has(key)) return undefined;
    const message = {
      sequence: ++this.sequence,
      at: this.faults.clock.now(),
      key,
      body,
      subject,
      deliveries: 0,
    };
    this.messages.set(key, message);
    this.offer();
    return message;
  }

  backlog(): Backlog {
    const messages = [...this.messages.values()];
    const inFlight = messages.filter(({ cancelReturn }) => cancelReturn).length;
    return { waiting: messages.length - inFlight, inFlight, oldestAt: messages[0]?.at };
  }

  /** Calls back once, with at least one loan, unless the returned function is called first. */
  request(max: number, give: Taker['give']): () => void {
    const taker = { max, give };
    this.takers.add(taker);
    this.offer();
    return () => this.takers.delete(taker);
  }

  /** The server does not ask which delivery is speaking: an earlier one's word counts as much as the latest. */
  remove(message: Message | undefined): void {
    if (!message || !this.holds(message)) return;
    message.cancelReturn?.();
    this.messages.delete(message.key);
  }

  clear(): void {
    for (const message of this.messages.values()) this.remove(message);
  }

  returnAfter(message: Message, ms: number): void {
    if (!this.holds(message)) return;
    message.cancelReturn?.();
    message.cancelReturn = this.faults.clock.after(ms, () => {
      message.cancelReturn = undefined;
      this.offer();
    });
  }

  extend(message: Message): void {
    if (message.cancelReturn) this.returnAfter(message, this.faults.climate.leaseMs);
  }

  private holds(message: Message): boolean {
    return this.messages.get(message.key) === message;
  }

  private offer(): void {
    while (this.takers.size > 0) {
      const ready = [...this.messages.values()].filter(({ cancelReturn }) => !cancelReturn);
      if (ready.length === 0) return;
      if (ready.length > 1 && this.faults.slips('reordered delivery')) ready.reverse();
      const taker = this.faults.random.pick([...this.takers]);
      this.takers.delete(taker);
      taker.give(ready.slice(0, taker.max).map((message) => this.lend(message)));
    }
  }

  private lend(message: Message): Loan {
    const { faults } = this;
    if (message.deliveries > 0) faults.trace.count('redelivery');
    this.returnAfter(
      message,
      faults.slips('duplicated delivery') ? faults.latency() : faults.climate.leaseMs,
    );
    return { message, deliveries: ++message.deliveries };
  }
}
