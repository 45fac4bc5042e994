import type { RunView } from '@pawl/kernel';
import {
  soleDirectJob,
  Unavailable,
  type DeadLetter,
  type Dispatch,
  type StoredDeadLetter,
} from '@pawl/ports';
import type { Witness } from '../audit/witness.ts';
import type { Faults } from '../engine/faults.ts';
import { INJECTED, type Server } from '../engine/link.ts';
import type { Process } from '../engine/process.ts';
import { JournalConsumer, RELAY, type Address } from './journal-consumers.ts';
import { JournalStore } from './journal-store.ts';
import { Queue } from './queue.ts';
import { Space } from './space.ts';
import { streamOf, Streams, type Derived } from './streams.ts';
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
  readonly consumers = new Map<Address, JournalConsumer>();
  readonly streams = new Streams();
  readonly space: Space;
  readonly deadLetters = new Map<string, StoredDeadLetter>();
  /** The subjects on which a run's result is kept, as opposed to a refusal or nothing. */
  readonly answered = new Set<string>();
  private readonly listeners = new Set<Listener>();
  private burials = 0;

  constructor(
    private readonly faults: Faults,
    readonly witness: Witness,
  ) {
    this.space = new Space(faults.clock);
  }

  queue(name: string): Queue {
    const queue = this.queues.get(name) ?? new Queue(this.faults);
    this.queues.set(name, queue);
    return queue;
  }

  consumer(address: Address): JournalConsumer {
    const consumer = this.consumers.get(address) ?? new JournalConsumer(this.faults, this.journal);
    this.consumers.set(address, consumer);
    return consumer;
  }

  /** All the work that is still to be done: jobs, entries that are not acknowledged, and losses that are not made good. */
  jobs(): string[] {
    const named = (name: string, { messages }: Queue): string[] =>
      [...messages.keys()].map((key) => `${name} ${key}`);
    return [
      ...[...this.queues].flatMap(([name, queue]) => named(name, queue)),
      ...[...this.consumers].flatMap(([address, { isLost, queue }]) =>
        isLost ? `${address} restoration` : named(`${address} entry`, queue),
      ),
      ...this.streams.unrecovered().map((stream) => `${stream} recovery`),
    ];
  }

  /** Keeps an entry's dispatches with it. If it `mayBeJob` and owes one call, it goes to that call's workers. */
  route(sequence: number, dispatches: readonly Dispatch[], mayBeJob: boolean): void {
    const job = mayBeJob ? soleDirectJob(dispatches) : undefined;
    if (job) {
      this.faults.trace.count('entry that is a job');
      this.witness.dispatches.push({ tick: this.witness.tick(), dispatch: job });
    }
    this.consumer(job?.queue ?? RELAY).add(sequence, dispatches);
  }

  assertRelayed(sequence: number): void {
    if (!this.consumer(RELAY).hasPassed(sequence)) throw new Unavailable(INJECTED);
  }

  /**
   * Deletes a stream with all that it holds. It takes no message until a reducer has made it again.
   * No journal knows of a request that the reducers have yet to take, so their stream is spared while it holds one.
   */
  lose(stream: Derived): void {
    const inputs = [...this.queue('reducer.inputs').messages.keys()];
    if (stream === 'reducer' && inputs.some((key) => key.includes('receipt'))) return;
    this.faults.note(`lost ${stream} stream`);
    this.streams.lose(stream);
    if (stream === 'timers') this.timers.armed.clear();
    for (const [name, queue] of this.queues) {
      if (streamOf(name) !== stream) continue;
      for (const key of queue.messages.keys()) this.witness.lostJobs.push({ tick: this.witness.tick(), key });
      queue.clear();
    }
  }

  restore(): void {
    this.streams.restore();
    for (const consumer of this.consumers.values()) consumer.maintain();
  }

  publish(dispatch: Dispatch): void {
    if (addsData(dispatch)) this.space.assertRoom();
    if (dispatch.kind === 'timer') this.streams.assertExists('timers');
    else if ('queue' in dispatch) this.streams.assertExists(streamOf(dispatch.queue));
    this.witness.dispatches.push({ tick: this.witness.tick(), dispatch });
    switch (dispatch.kind) {
      case 'job':
        this.queue(dispatch.queue).add(dispatch.key, dispatch.body);
        if (this.faults.losesStream()) this.lose(streamOf(dispatch.queue));
        break;
      case 'recall': {
        const queue = this.queue(dispatch.queue);
        queue.remove(queue.messages.get(dispatch.key));
        break;
      }
      case 'timer':
        this.timers.set(dispatch);
        break;
      case 'reply':
        if (dispatch.keep) this.keepResult(dispatch.subject, dispatch.body);
        break;
      case 'signal':
        this.signal(dispatch.topic, dispatch.body ?? new Uint8Array());
    }
  }

  bury(letter: DeadLetter): void {
    this.space.assertRoom();
    const id = String(++this.burials);
    this.deadLetters.set(id, { ...letter, id, at: this.faults.clock.now() });
  }

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private keepResult(subject: string, body: Uint8Array): void {
    const run = JSON.parse(new TextDecoder().decode(body)) as RunView;
    this.answered.add(subject);
    this.witness.answers.push({ tick: this.witness.tick(), run, refusal: false });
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

/** Withdrawing a timer is a write too. */
function addsData(dispatch: Dispatch): boolean {
  return dispatch.kind === 'reply' ? dispatch.keep : dispatch.kind === 'job' || dispatch.kind === 'timer';
}
