import type { DeadLetter, Dispatch, StoredDeadLetter } from '@pawl/ports';
import type { Witness } from '../audit/witness.ts';
import type { Faults } from '../engine/faults.ts';
import type { Server } from '../engine/link.ts';
import type { Process } from '../engine/process.ts';
import { JournalStore } from './journal-store.ts';
import { Queue } from './queue.ts';
import { TimerStore } from './timer-store.ts';

interface Listener {
  readonly topic: string;
  readonly process: Process;
  hear(body: Uint8Array): void;
}

/** What a NATS server holds. It outlasts every process, and its own outages. */
export class Store implements Server {
  downUntil = 0;
  readonly journal = new JournalStore();
  readonly timers = new TimerStore();
  readonly queues = new Map<string, Queue>();
  readonly deadLetters = new Map<string, StoredDeadLetter>();
  /** The subjects on which a run's result is kept, as opposed to a refusal or nothing. */
  readonly answered = new Set<string>();
  private readonly listeners = new Set<Listener>();
  private burials = 0;

  constructor(
    private readonly faults: Faults,
    readonly witness: Witness,
  ) {}

  queue(name: string): Queue {
    const queue = this.queues.get(name) ?? new Queue(this.faults);
    this.queues.set(name, queue);
    return queue;
  }

  /** Every job that is waiting or on loan, as `queue key`. */
  jobs(): string[] {
    return [...this.queues].flatMap(([name, { messages }]) =>
      [...messages.keys()].map((key) => `${name} ${key}`),
    );
  }

  publish(dispatch: Dispatch): void {
    this.witness.dispatches.push({ tick: this.witness.tick(), dispatch });
    switch (dispatch.kind) {
      case 'job':
        this.queue(dispatch.queue).add(dispatch.key, dispatch.body);
        break;
      case 'recall': {
        const queue = this.queue(dispatch.queue);
        queue.remove(queue.messages.get(dispatch.key));
        break;
      }
      case 'timer':
        this.timers.set(dispatch);
        break;
      case 'signal':
        this.signal(dispatch.topic, dispatch.body ?? new Uint8Array());
    }
  }

  bury(letter: DeadLetter): void {
    const id = String(++this.burials);
    this.deadLetters.set(id, { ...letter, id, at: this.faults.clock.now() });
  }

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private signal(topic: string, body: Uint8Array): void {
    for (const listener of this.listeners) {
      if (listener.topic !== topic || !listener.process.alive || this.faults.slips('lost signal')) continue;
      listener.process.after(this.faults.latency(), () => {
        if (this.listeners.has(listener)) listener.hear(body);
      });
    }
  }
}
